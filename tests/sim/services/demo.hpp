#pragma once

#include "sim/log.hpp"
#include "sim/services/services.hpp"

namespace weir::sim {

/// A small invented world around the population's watched domain.
void fill_demo(Services& services, const Population& population);
/// Changes that world in the ways that a watcher should notice.
void change_demo(Services& services, const Population& population);
/// A phishing domain's certificate, and one for the watched domain from a strange CA.
void log_demo_suspects(Log& log, const Population& population);

/// Puts markup in a banner, a company's name and a certificate, and logs an entry that cannot be read.
void make_mischief(Services& services, Log& log, const Population& population);

/// A config for weir that watches the demo's world at `url`. `top_keys` are lines for its top.
[[nodiscard]] std::string demo_config(const std::string& url, const std::string& top_keys);

}  // namespace weir::sim
