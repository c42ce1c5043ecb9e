#pragma once

#include <filesystem>
#include <string>

#include "weir/app/config.hpp"
#include "weir/store/file_lock.hpp"

/// How a person gets into the console.
namespace weir::app {

/// The configured one, or else the installation's own, which the first to ask makes.
[[nodiscard]] std::string api_token(const Config& config);

/// For a browser on this machine.
[[nodiscard]] std::string origin_of(net::Authority address, bool tls);
/// The token is in the fragment, which a browser sends to no server.
[[nodiscard]] std::string sign_in_link(const std::string& origin, const std::string& token);

/// Tells `weir console` where the daemon listens, which may not be the config's port, for as long as it lasts.
class PublishedOrigin {
 public:
  /// An empty origin says that the daemon has none.
  PublishedOrigin(const std::filesystem::path& state_dir, const std::string& origin);

 private:
  store::FileLock lock_;
};

}  // namespace weir::app
