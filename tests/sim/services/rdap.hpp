#pragma once

#include "sim/services/service.hpp"

namespace weir::sim {

/// The bootstrap file and two registries, each with a window of its own. A domain that was neither put nor removed was
/// registered years ago.
class Rdap : public Service {
 public:
  Rdap() : Service{{.calls = 60, .window = std::chrono::minutes{1}}} {}

  /// A date without a time gets midnight UTC; anything else is served as it is.
  void put(const std::string& domain, const std::string& registered_iso_date, const std::string& registrar);
  void remove(const std::string& domain);

 private:
  struct Registration {
    std::string date;
    std::string registrar;
  };

  [[nodiscard]] net::Response answer(const Call& call) const override;
  [[nodiscard]] net::Response too_fast() const override;
  [[nodiscard]] std::string server_of(const Call& call) const override;

  [[nodiscard]] std::optional<Registration> find(const std::string& domain) const;

  std::map<std::string, std::optional<Registration>> domains_;
};

}  // namespace weir::sim
