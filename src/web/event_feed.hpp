#pragma once

#include <memory>
#include <string>

#include "weir/net/feed.hpp"
#include "weir/store/database.hpp"

namespace weir::web {

/// Findings as server-sent events. It asks the database, so it also sees what other daemons and commands write.
class EventFeed final : public net::Feed {
 public:
  /// It holds `ticket` for as long as it lasts.
  EventFeed(store::Database& database, std::string last_event_id, std::shared_ptr<void> ticket);

  /// Fixes the starting point, so that a wrong id or a lost database is known before the response begins.
  [[nodiscard]] runtime::Task<> begin();
  runtime::Task<std::vector<net::Chunk>> next() override;

 private:
  runtime::Task<> read();

  store::Database& database_;
  std::string cursor_;
  std::shared_ptr<void> ticket_;
  std::string unsent_;
  bool more_ = false;
};

}  // namespace weir::web
