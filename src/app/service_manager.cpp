#include "weir/app/service_manager.hpp"

#include <boost/asio/post.hpp>
#include <systemd/sd-daemon.h>

#include "weir/model/text.hpp"

namespace weir::app {
namespace {

/// Returns whether anyone listens.
bool tell_manager(const std::string& state) { return sd_notify(0, state.c_str()) != 0; }

}  // namespace

ServiceManager::ServiceManager(const boost::asio::any_io_executor& control, boost::asio::any_io_executor workers,
                               std::function<std::string()> status)
    : timer_{control}, workers_{std::move(workers)}, status_{std::move(status)} {
  if (std::uint64_t limit = 0; sd_watchdog_enabled(0, &limit) > 0)
    interval_ = std::min(interval_, std::chrono::microseconds{limit / 4});
}

void ServiceManager::start() {
  ready();
  beat();
}

void ServiceManager::ready() const { tell_manager("READY=1\nSTATUS=" + model::printable(status_())); }

void ServiceManager::reloading() { tell_manager("RELOADING=1"); }

void ServiceManager::stopping() { tell_manager("STOPPING=1"); }

// NOLINTBEGIN(misc-no-recursion): a completion handler starts the next wait
void ServiceManager::beat() {
  if (!tell_manager("WATCHDOG=1\nSTATUS=" + model::printable(status_()))) return;
  timer_.expires_after(interval_);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (cancelled) return;
    boost::asio::post(workers_,
                      [this, control = timer_.get_executor()] { boost::asio::post(control, [this] { beat(); }); });
  });
}
// NOLINTEND(misc-no-recursion)

}  // namespace weir::app
