#include "weir/app/storage.hpp"

#include <nlohmann/json.hpp>

#include "weir/store/migrations.hpp"

namespace weir::app {

Storage::Storage(const Config& config)
    : server_{config.database_url
                  ? nullptr
                  : std::make_unique<store::PrivateServer>(config.state_dir, config.ct && config.ct->archive)},
      endpoint_{config.database_url ? store::Endpoint{.url = *config.database_url} : server_->endpoint()} {}

store::Connection& Storage::connection() {
  if (!connection_) connection_.emplace(endpoint_).transact(store::migrate);
  return *connection_;
}

store::Report Storage::report(const std::function<store::Report(store::Transaction&)>& read) {
  store::Report result;
  connection().transact([&](store::Transaction& transaction) { result = read(transaction); });
  return result;
}

}  // namespace weir::app
