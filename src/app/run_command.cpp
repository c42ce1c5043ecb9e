#include <algorithm>
#include <csignal>
#include <functional>
#include <iostream>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include "shifts.hpp"
#include "watch_state.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/contacts.hpp"
#include "weir/app/crew.hpp"
#include "weir/app/front_door.hpp"
#include "weir/app/installation.hpp"
#include "weir/app/readings.hpp"
#include "weir/app/service_manager.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/telemetry.hpp"
#include "weir/web/certstream.hpp"

namespace weir::app {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Level = Console::Level;

/// One daemon's exclusive use of a state directory.
class Tenancy {
 public:
  explicit Tenancy(const fs::path& state_dir)
      : installation_{installation_id(state_dir)}, lock_{state_dir / "daemon.lock"} {
    if (!lock_.try_lock()) {
      throw std::runtime_error{fmt::format(
          "another weir is running on {}; stop it, or give this one a state_dir of its own", state_dir.string())};
    }
    directory_id_ = get_file_identity(state_dir / "daemon.lock");
  }

  [[nodiscard]] const std::string& installation() const { return installation_; }
  /// Any earlier daemon with the same ID held the same lock, and so has exited.
  [[nodiscard]] const std::string& get_directory_id() const { return directory_id_; }

 private:
  std::string installation_;
  store::FileLock lock_;
  std::string directory_id_;
};

std::unique_ptr<web::Certstream> make_certstream(const Config& config, net::Network& network) {
  if (!config.certstream || !config.ct) return nullptr;
  return std::make_unique<web::Certstream>(
      web::CertstreamSettings{.server = *config.certstream, .user_agent = config.ct->user_agent}, network);
}

/// Nothing can interrupt a thread that waits for libpq's name look-up, or for a disk. Leaving is as safe as a crash.
[[noreturn]] void leave_at_once() {
  std::cerr << "weir: a thread is stuck, so it leaves without it; what was not committed will be read again\n";
  std::_Exit(EXIT_FAILURE);
}

/// Signals and the HTTP endpoints have the main thread to themselves, so that no amount of work delays them.
class Daemon {
 public:
  Daemon(const Config& config, RunOptions options)
      : options_{std::move(options)},
        tenancy_{config.state_dir},
        telemetry_{console_, clock_, options_.json},
        storage_{config},
        pool_{config.threads},
        network_{config.network},
        certstream_{make_certstream(config, network_)},
        front_door_{
            config,
            {.database = storage_.endpoint(),
             .network = &network_,
             .installation = tenancy_.installation(),
             .host = host_name()},
            {.metrics = [this] { return render_metrics(); }, .ready = [this] { return shifts_.crew().ready(); }}},
        breakers_{std::make_shared<lanes::BreakerKeeper>(context(), storage_.endpoint(), tenancy_.installation(),
                                                         host_name(), tenancy_.get_directory_id(), telemetry_)},
        shifts_{config, std::bind_front(&Daemon::make_generation, this), *breakers_, control_.get_executor()} {}

  int run() {
    introduce();
    front_door_.open(control_.get_executor(), console_);
    if (certstream_) telemetry_.note(fmt::format("certstream is at {}", certstream_->url()));
    await_signal();
    watch_drain(runtime::never);
    return_free_memory();
    breakers_->start([this] { control_.stop(); });
    start_crew();
    manager_.start();
    control_.run();
    shifts_.join();
    pool_.stop();
    pool_.join();
    telemetry_.summarise();
    std::vector<std::string> failures = shifts_.crew().failures();
    if (const std::size_t dropped = console_.lines_dropped(); dropped > 0 && options_.json) {
      failures.push_back(
          fmt::format("{} lines of output were dropped for a slow reader; weir findings list has every hit", dropped));
    }
    for (const std::string& failure : failures) console_.log(Level::error, failure);
    return failures.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  runtime::Context context() {
    return {.executor = pool_.get_executor(),
            .clock = &clock_,
            .on_crash = std::bind_front(&Telemetry::actor_crashed, &telemetry_)};
  }

  /// Runs on the loading thread, except for the first config.
  Generation make_generation(const Config& config) {
    Generation generation{
        .scope = scope_of(config), .notes = describe_disclosures(config), .warnings = list_warnings(config)};
    generation.notes.insert(generation.notes.begin(), fmt::format("weir {}: {}; state is in {}", version(),
                                                                  describe_watch(config), config.state_dir.string()));
    generation.crew = std::make_unique<Crew>(
        config, lanes::LaneEnvironment{.context = context(),
                                       .state_dir = config.state_dir,
                                       .installation = tenancy_.installation(),
                                       .host = host_name(),
                                       .directory_id = tenancy_.get_directory_id(),
                                       .database = storage_.endpoint(),
                                       .has_private_server = storage_.private_server() != nullptr,
                                       .network = &network_,
                                       .breakers = breakers_.get(),
                                       .observer = &telemetry_,
                                       .tap = certstream_.get(),
                                       .patience = options_.patience,
                                       .warnings = generation.warnings});
    save_watchlist(config);
    return generation;
  }

  void start_crew() {
    shifts_.crew().start(control_.get_executor(),
                         [this] { shifts_.changing() ? change_crew() : breakers_->request_stop(); });
  }

  std::string render_metrics() {
    Scrape scrape;
    telemetry_.copy_to(scrape);
    for (const auto& circuit : breakers_->circuits().all()) read_circuit(*circuit, clock_.now(), scrape);
    for (const runtime::Topology& topology : shifts_.topologies()) read_pipeline(topology, scrape);
    if (certstream_) read_certstream(*certstream_, scrape);
    return scrape.render();
  }

  void introduce() {
    for (const std::string& line : shifts_.get_active().notes) telemetry_.note(line);
    for (const std::string& line : shifts_.get_active().warnings) console_.log(Level::warning, line);
  }

  void await_signal() {
    signals_.async_wait([this](boost::system::error_code cancelled, int number) {
      if (cancelled) return;
      // SIGHUP also comes when a terminal closes, and then nobody is left to stop the daemon.
      const bool is_orphaned = console_.interactive() && isatty(STDERR_FILENO) == 0;
      number == SIGHUP && !is_orphaned ? reload() : stop();
      await_signal();
    });
  }

  void stop() {
    // A supervisor that signals both the process and its group means it once.
    if (clock_.now() > impatient_after_) return abandon();
    if (impatient_after_ != runtime::never) return;
    impatient_after_ = clock_.now() + 500ms;
    ServiceManager::stopping();
    telemetry_.note("stopping; finishing the work in hand");
    shifts_.cancel_change();
    shifts_.crew().request_stop();
  }

  [[nodiscard]] bool is_stopping() const { return impatient_after_ != runtime::never || breakers_->stopping(); }

  void reload() {
    if (options_.patience || is_stopping()) return;
    is_reload_pending_ = shifts_.is_loading() || shifts_.changing();
    if (!is_reload_pending_) shifts_.load(options_.load_again, std::bind_front(&Daemon::on_config_loaded, this));
  }

  void on_config_loaded(const std::string& error) {
    if (is_stopping()) return shifts_.cancel_change();
    if (!error.empty()) {
      telemetry_.config_loaded(error);
      if (is_reload_pending_) reload();
      return;
    }
    ServiceManager::reloading();
    telemetry_.note("reloading; finishing the work in hand first");
    shifts_.crew().request_stop();
  }

  void change_crew() {
    shifts_.change();
    front_door_.set_scope(std::move(shifts_.get_active().scope));
    introduce();
    telemetry_.config_loaded({});
    start_crew();
    manager_.ready();
    if (is_reload_pending_) reload();
  }

  void abandon() {
    shifts_.crew().abandon();
    if (shifts_.changing()) return;
    if (store::PrivateServer* server = storage_.private_server()) server->give_up();
    breakers_->abandon();
    leave_at_ = std::min(leave_at_, clock_.now() + 5s);
  }

  void watch_drain(runtime::TimePoint deadline) {
    const bool draining = shifts_.crew().draining() || breakers_->stopping();
    deadline = draining ? std::min(deadline, clock_.now() + shifts_.crew().config().drain_timeout) : runtime::never;
    if (clock_.now() >= deadline) abandon();
    if (clock_.now() >= leave_at_) leave_at_once();
    drain_watch_.expires_after(250ms);
    drain_watch_.async_wait([this, deadline](boost::system::error_code cancelled) {
      if (!cancelled) watch_drain(deadline);
    });
  }

  /// The allocator would keep all that the largest burst of pages took.
  void return_free_memory() {
    std::ignore = malloc_trim(0);
    trim_timer_.expires_after(10s);
    trim_timer_.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled) return_free_memory();
    });
  }

  RunOptions options_;
  asio::io_context control_{1};
  asio::signal_set signals_{control_, SIGINT, SIGTERM, SIGHUP};
  asio::steady_timer drain_watch_{control_};
  asio::steady_timer trim_timer_{control_};
  /// A signal after this ends the drain.
  runtime::TimePoint impatient_after_ = runtime::never;
  runtime::TimePoint leave_at_ = runtime::never;
  /// A SIGHUP came during a reload.
  bool is_reload_pending_ = false;
  Tenancy tenancy_;
  runtime::SteadyClock clock_;
  Console console_;
  Telemetry telemetry_;
  Storage storage_;
  asio::thread_pool pool_;
  ServiceManager manager_{control_.get_executor(), pool_.get_executor(), [this] { return telemetry_.status_line(); }};
  net::Network network_;
  std::unique_ptr<web::Certstream> certstream_;
  FrontDoor front_door_;
  std::shared_ptr<lanes::BreakerKeeper> breakers_;
  Shifts shifts_;
};

}  // namespace

int run_daemon(const Config& config, const RunOptions& options) {
  require_runnable(config);
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started yet
  // With a heap for each thread, each would keep room for a burst of pages.
  mallopt(M_ARENA_MAX, 1);
  // Memory goes back every 10 s. If it went back after each page, the next would fault it all in again.
  mallopt(M_MMAP_THRESHOLD, 4'000'000);
  mallopt(M_TRIM_THRESHOLD, 32'000'000);
  // NOLINTEND(concurrency-mt-unsafe)
  return Daemon{config, options}.run();
}

}  // namespace weir::app
