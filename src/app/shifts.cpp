#include "shifts.hpp"

#include <utility>

#include <boost/asio/post.hpp>
#include <fmt/format.h>

namespace weir::app {
namespace {

/// These are bound when the daemon starts. Returns the names of those that differ, and puts the old values back.
std::vector<std::string> keep_fixed_settings(const Config& running, Config& next) {
  std::vector<std::string> changed;
  const auto keep = [&](const char* name, auto member) {
    if (std::exchange(next.*member, running.*member) != running.*member) changed.emplace_back(name);
  };
  keep("state_dir", &Config::state_dir);
  keep("threads", &Config::threads);
  keep("[database]", &Config::database_url);
  keep("[http]", &Config::http);
  keep("[certstream]", &Config::certstream);
  if (next.network.ca_bundle != running.network.ca_bundle) changed.emplace_back("[network]");
  return changed;
}

}  // namespace

Shifts::Shifts(const Config& config, GenerationFactory make_generation, lanes::BreakerKeeper& breakers,
               boost::asio::any_io_executor executor)
    : make_generation_{std::move(make_generation)},
      breakers_{breakers},
      executor_{std::move(executor)},
      active_{make_generation_(config)} {}

std::vector<runtime::Topology> Shifts::topologies() const {
  std::vector<runtime::Topology> all = crew().topologies();
  for (runtime::Topology& topology : all) {
    const auto earlier = settled_earlier_.find(topology.name);
    if (earlier != settled_earlier_.end()) topology.settled += earlier->second;
  }
  return all;
}

void Shifts::load(std::function<Config()> read_config, std::function<void(const std::string& error)> on_loaded) {
  is_loading_ = true;
  boost::asio::post(loader_, [this, read_config = std::move(read_config), on_loaded = std::move(on_loaded)] {
    std::string error;
    try {
      Config config = read_config();
      require_runnable(config);
      const std::vector<std::string> fixed_settings = keep_fixed_settings(crew().config(), config);
      loaded_ = make_generation_(config);
      for (const std::string& name : fixed_settings)
        loaded_->warnings.push_back(fmt::format("reload: the change to {} takes effect at the next start", name));
    } catch (const std::exception& exception) {
      error = exception.what();
    }
    boost::asio::post(executor_, [this, on_loaded, error] {
      is_loading_ = false;
      next_ = std::exchange(loaded_, std::nullopt);
      on_loaded(error);
    });
  });
}

void Shifts::cancel_change() {
  if (next_) destroy_in_background(*std::exchange(next_, std::nullopt));
}

void Shifts::change() {
  for (const std::string& failure : crew().failures()) next_->warnings.push_back("reload: " + failure);
  for (const runtime::Topology& topology : crew().topologies()) settled_earlier_[topology.name] += topology.settled;
  breakers_.retire_all();
  destroy_in_background(std::exchange(active_, *std::exchange(next_, std::nullopt)));
}

void Shifts::destroy_in_background(Generation generation) {
  boost::asio::post(loader_, [generation = std::move(generation)] {});
}

}  // namespace weir::app
