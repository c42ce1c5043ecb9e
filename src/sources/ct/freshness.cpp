#include "weir/sources/ct/freshness.hpp"

#include <fmt/format.h>

namespace weir::sources::ct {

using namespace std::chrono_literals;

void Freshness::observe(const model::LogInfo& log, const model::TreeHead& head, std::int64_t date,
                        runtime::TimePoint now) {
  if (!newest_ || head.timestamp > newest_->timestamp || head.size > newest_->size) {
    newest_ = head;
    renewed_at_ = now;
  }
  // An hour more than the longest merge delay that each kind of log may have.
  const std::chrono::hours oldest = log.protocol == model::LogProtocol::tiled ? 1h : 25h;
  const std::chrono::seconds age{date - static_cast<std::int64_t>(newest_->timestamp / 1000)};
  const bool has_expired = log.expires_at && *log.expires_at < date;
  // The wait keeps a wrong clock on this machine from blaming the logs.
  const bool is_frozen = age > oldest && now - renewed_at_ > oldest / 2.0 && !has_expired;
  concern_ =
      is_frozen ? fmt::format("the log's newest head is {} hours old; a cache may be hiding newer ones", age / 1h) : "";
}

}  // namespace weir::sources::ct
