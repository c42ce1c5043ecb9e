#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "sim/ecosystem.hpp"
#include "sim/services/demo.hpp"
#include "sim/simulator.hpp"
#include "weir/model/text.hpp"

namespace {

using namespace weir;

struct Options {
  sim::SimulatorSettings settings;
  std::string directory;
  unsigned rfc6962_logs = 1;
  unsigned tiled_logs = 1;
  std::uint64_t entries = 10'000;
  std::uint64_t growth = 0;
  std::vector<std::pair<std::string, std::uint64_t>> faults;
  bool ecosystem = false;
  bool demo = false;
  bool mischief = false;
  unsigned change_after = 15;
  std::string listen;
};

void describe(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("--dir", options.directory, "Where to write log_list.json, ca.pem, api_key and, once ready, url")
      ->required();
  app.add_option("--port", options.settings.port, "On 127.0.0.1; 0 takes a free one");
  app.add_flag("--tls", options.settings.tls, "Serve https");
  app.add_option("--rfc6962", options.rfc6962_logs, "Logs of RFC 6962, named classic1 and so on");
  app.add_option("--tiled", options.tiled_logs, "Logs of the static CT API, named tiled1 and so on");
  app.add_option("--entries", options.entries, "In each log at the start");
  app.add_option("--growth", options.growth, "Entries that each log gains every second");
  app.add_option("--domain", options.settings.population.watched_domain, "The domain that some certificates are for");
  app.add_option("--every", options.settings.population.watched_every, "One issuance in this many is for that domain");
  app.add_option_function<std::string>(
         "--names",
         [&options](const std::string& file) {
           std::ifstream in{file};
           options.settings.population.domains = std::make_shared<std::vector<std::string>>(
               std::istream_iterator<std::string>{in}, std::istream_iterator<std::string>{});
         },
         "A file of the names that all other issuances are for")
      ->check(CLI::ExistingFile);
  app.add_option("--fault", options.faults, "NAME=N, for every log; see docs/development.md")->delimiter('=');
  app.add_flag("--ecosystem", options.ecosystem, "Add 90 logs that behave as the real ones do");
  app.add_flag("--demo", options.demo, "Fill the services with a small world, and write a weir.toml that watches it");
  app.add_option("--change-after", options.change_after,
                 "Seconds until that world changes, unless SIGUSR1 comes first");
  app.add_flag("--mischief", options.mischief, "Add markup, and an entry that cannot be read");
  app.add_option("--listen", options.listen, "http.listen, for that weir.toml");
}

std::string top_keys(const Options& options) {
  return (options.settings.tls ? "network.ca_bundle = \"ca.pem\"\n" : "") +
         (options.listen.empty() ? "" : fmt::format("http.listen = \"{}\"\n", options.listen));
}

void serve(const Options& options) {
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  sim::Behaviour behaviour;
  for (const auto& [name, value] : options.faults) behaviour.set(name, value);
  sim::Simulator simulator{options.settings};
  std::vector<sim::Log*> logs;
  for (unsigned i = 0; i < options.rfc6962_logs + options.tiled_logs; ++i) {
    const bool tiled = i >= options.rfc6962_logs;
    const std::string name =
        tiled ? fmt::format("tiled{}", i - options.rfc6962_logs + 1) : fmt::format("classic{}", i + 1);
    logs.push_back(&simulator.add_log(name, tiled ? model::LogProtocol::tiled : model::LogProtocol::rfc6962,
                                      {.first_issuance = i * 250ULL}));
    logs.back()->grow(options.entries);
    logs.back()->behave(behaviour);
  }
  const auto ecosystem = options.ecosystem ? std::make_unique<sim::Ecosystem>(simulator) : nullptr;
  if (options.demo) sim::fill_demo(simulator.services(), options.settings.population);
  if (options.mischief) sim::make_mischief(simulator.services(), *logs.at(0), options.settings.population);

  const std::filesystem::path directory{options.directory};
  std::filesystem::create_directories(directory);
  model::replace_file(directory / "log_list.json", simulator.log_list());
  if (options.settings.tls) model::replace_file(directory / "ca.pem", simulator.ca_bundle());
  model::replace_file(directory / "api_key", fmt::format("{}\n", sim::api_key));
  if (options.demo) model::replace_file(directory / "weir.toml", sim::demo_config(simulator.url(), top_keys(options)));
  model::replace_file(directory / "url", simulator.url() + '\n');

  const auto change_at = std::chrono::steady_clock::now() + std::chrono::seconds{options.change_after};
  bool change_pending = options.demo;
  const timespec second{.tv_sec = 1};
  for (int received = -1; received != SIGINT && received != SIGTERM;) {
    received = sigtimedwait(&signals, nullptr, &second);
    for (sim::Log* log : logs) log->grow(options.growth);
    if (ecosystem) ecosystem->advance(std::chrono::seconds{1});
    if (change_pending && (received == SIGUSR1 || std::chrono::steady_clock::now() >= change_at)) {
      sim::change_demo(simulator.services(), options.settings.population);
      if (!logs.empty()) sim::log_demo_suspects(*logs.front(), options.settings.population);
      change_pending = false;
    }
  }
}

}  // namespace

int main(int count, char** arguments) try {
  CLI::App app{"Plays weir's upstreams on loopback.", "weir-sim"};
  Options options;
  describe(app, options);
  CLI11_PARSE(app, count, arguments);
  serve(options);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << "weir-sim: " << error.what() << '\n';
  return EXIT_FAILURE;
}
