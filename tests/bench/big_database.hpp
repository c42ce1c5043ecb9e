#pragma once

#include <functional>

#include "support/deployment.hpp"

namespace weir::test {

/// A daemon's own server as it is set up for an archive, and invented rows to fill it with.
class BigDatabase : public Deployment {
 protected:
  BigDatabase();

  /// Adds certificates `first` to `last`, each with two names and a sighting. The SQL function name_of gives the name.
  void add_certificates(int first, int last);

  store::PrivateServer server{scratch.path() / "archive", true};
  std::unique_ptr<Postgres> big;
};

[[nodiscard]] double milliseconds_for(const std::function<void()>& work);

}  // namespace weir::test
