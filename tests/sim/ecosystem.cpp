#include "sim/ecosystem.hpp"

#include <fmt/format.h>

namespace weir::sim {
namespace {

using namespace std::chrono_literals;
using model::LogProtocol;

constexpr double issuances_a_second = 600;
constexpr std::uint64_t first_size = 300;

struct Owner {
  std::string name;
  LogProtocol protocol = LogProtocol::tiled;
  Behaviour behaviour;
  /// Of each of its logs.
  std::vector<std::uint64_t> growth;
  std::chrono::seconds head_interval = 1s;
};

/// Where an operator's limit is not public, it is a guess that lets a monitor read a few times faster than the logs
/// grow, as Chrome's policy asks.
std::vector<Owner> owners() {
  return {
      {.name = "small-pages",
       .protocol = LogProtocol::rfc6962,
       .behaviour = {.page_size = 32, .delay_ms = 1000, .gzip = 1, .calls_per_min = 160UL * 60, .stale_every = 200},
       .growth = {177, 162, 156, 150, 15, 0}},
      {.name = "bursts",
       .protocol = LogProtocol::rfc6962,
       .behaviour = {.delay_ms = 300, .gzip = 1},
       .growth = {164, 60},
       .head_interval = 23min},
      {.name = "per-connection",
       .protocol = LogProtocol::rfc6962,
       .behaviour = {.delay_ms = 150, .calls_per_min = 20UL * 60, .connection_calls_per_min = 150},
       .growth = {130, 130, 90, 90, 15, 0}},
      {.name = "roomy",
       .protocol = LogProtocol::rfc6962,
       .behaviour = {.delay_ms = 100, .gzip = 1, .calls_per_min = 3000UL * 60, .stale_every = 50},
       .growth = {400, 150, 60, 15, 0, 0, 0, 0}},
      {.name = "small-and-strict",
       .protocol = LogProtocol::rfc6962,
       .behaviour = {.page_size = 32, .delay_ms = 300, .calls_per_min = 20UL * 60},
       .growth = {40, 30, 15, 0}},
      {.name = "shared-budget",
       .behaviour = {.delay_ms = 80, .gzip = 1, .calls_per_min = 75UL * 60, .retry_after_s = 2, .junk_signatures = 1},
       .growth = {100, 60, 15, 15, 0, 0, 0, 0}},
      {.name = "vanishing",
       .behaviour = {.delay_ms = 60, .stale_every = 50, .drop_partial_tiles = 1},
       .growth = {120, 100, 20, 15, 15, 0, 0, 0}},
      {.name = "strict", .behaviour = {.delay_ms = 120, .calls_per_min = 4UL * 60}, .growth = {30, 15, 15, 0, 0, 0}},
      {.name = "slow-tiles",
       .behaviour = {.delay_ms = 300, .slow_every = 4, .slow_ms = 20'000, .gzip = 1},
       .growth = {30, 15, 0, 0}},
      {.name = "plain",
       .behaviour = {.delay_ms = 80, .gzip = 1, .junk_signatures = 1},
       .growth = {66, 50, 30, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0}}};
}

}  // namespace

Ecosystem::Ecosystem(Simulator& simulator) {
  for (const Owner& owner : owners()) {
    std::size_t number = 0;
    for (const std::uint64_t growth : owner.growth) {
      const double stride = growth == 0 ? 1 : issuances_a_second / static_cast<double>(growth);
      // So that all logs are at about the same issuance when time begins.
      const std::uint64_t first = 20'000 + members_.size() - static_cast<std::uint64_t>(first_size * stride);
      Log& log = simulator.add_log(fmt::format("{}{}", owner.name, ++number), owner.protocol,
                                   {.first_issuance = first, .stride = stride, .owner = owner.name});
      log.grow(first_size);
      log.behave(owner.behaviour);
      members_.push_back({.log = &log,
                          .growth = growth,
                          .head_interval = owner.head_interval,
                          .head_start = owner.head_interval * number / 3});
    }
  }
}

bool Ecosystem::has_just_signed(const Member& member) const {
  return (age_ + member.head_start) % member.head_interval == 0s;
}

void Ecosystem::advance(std::chrono::seconds time) {
  for (const auto end = age_ + time; age_ < end;) {
    ++age_;
    for (const Member& member : members_) {
      has_just_signed(member) ? member.log->grow(member.growth) : member.log->accept(member.growth);
    }
  }
}

void Ecosystem::sign_all() const {
  for (const Member& member : members_) member.log->grow(0);
}

}  // namespace weir::sim
