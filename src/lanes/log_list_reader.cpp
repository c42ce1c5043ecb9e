#include "weir/lanes/log_list_reader.hpp"

#include <fmt/format.h>

#include "weir/model/text.hpp"

namespace weir::lanes {

using namespace std::chrono_literals;
using runtime::Task;
using sources::ct::max_log_list_size;

constexpr std::chrono::days max_list_age{1};

LogListReader::LogListReader(const runtime::Context& context, const CtSettings& settings,
                             const std::filesystem::path& state_dir, net::Network& network, Observer& observer,
                             std::function<void()> on_change)
    : Actor{context, "log list"},
      settings_{settings},
      cache_{settings.local_log_list(state_dir)},
      observer_{observer},
      on_change_{std::move(on_change)},
      http_{network, strand()} {}

LogListReader::State LogListReader::state() const {
  const std::scoped_lock lock{mutex_};
  return state_;
}

Task<> LogListReader::run() {
  next_refresh_ = now();
  while (!stopping()) {
    if (now() >= next_refresh_) {
      next_refresh_ = runtime::never;
      spawn(refresh());
    }
    co_await wait_until(next_refresh_);
  }
}

Task<> LogListReader::refresh() {
  try {
    const std::string text = co_await fetch();
    adopt(text);
    // The cache's date is that of the last success, also across restarts.
    if (settings_.log_list_is_url()) model::replace_file(cache_, text);
    read_at_ = std::chrono::file_clock::now();
    retry_pause_.reset();
    next_refresh_ = now() + settings_.log_list_refresh.value_or(settings_.log_list_is_url() ? 600s : 5s);
  } catch (const std::runtime_error& error) {
    next_refresh_ = now() + retry_pause_.next();
    if (!stopping()) fall_back(error.what());
  }
}

Task<std::string> LogListReader::fetch() {
  if (!settings_.log_list_is_url()) co_return model::read_file(settings_.log_list, max_log_list_size);
  net::Response response = co_await http_.get({.url = settings_.log_list,
                                               .headers = {{"User-Agent", settings_.user_agent}},
                                               .timeout = settings_.timeout.value_or(15s),
                                               .max_body = max_log_list_size});
  if (response.status != 200) throw net::Error{fmt::format("HTTP {}", response.status)};
  co_return std::move(response.body);
}

void LogListReader::adopt(const std::string& text) {
  const model::Hash digest = model::sha256({text});
  if (digest == digest_) return;
  auto list = std::make_shared<const sources::ct::LogList>(sources::ct::parse_log_list(text));
  digest_ = digest;
  for (const std::string& problem : list->problems) observer_.warn("cannot follow " + problem, "check the log list");
  publish_list(std::move(list));
}

void LogListReader::publish_list(std::shared_ptr<const sources::ct::LogList> list) {
  {
    const std::scoped_lock lock{mutex_};
    state_ = {.list = std::move(list)};
  }
  on_change_();
}

void LogListReader::publish_if_outdated(const std::string& error) {
  if (digest_ == model::Hash{} || std::chrono::file_clock::now() - read_at_ < max_list_age) return;
  auto list = std::make_shared<sources::ct::LogList>(*state().list);
  list->problems.push_back("any new log, since the list has not been read for over a day: " +
                           model::printable(error, 300));
  // The next list that is read replaces this one, even if it is the same.
  digest_ = {};
  publish_list(std::move(list));
}

void LogListReader::fall_back(const std::string& error) {
  try {
    if (!state().list) {
      adopt(model::read_file(cache_, max_log_list_size));
      read_at_ = std::filesystem::last_write_time(cache_);
    }
    publish_if_outdated(error);
    observer_.warn(name(), error + "; going on with the last good list");
  } catch (const std::runtime_error&) {
    observer_.warn(name(), error + "; no log can be read without it");
    const std::scoped_lock lock{mutex_};
    state_.error = error;
  }
}

}  // namespace weir::lanes
