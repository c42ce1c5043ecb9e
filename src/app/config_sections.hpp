#pragma once

#include "config_table.hpp"
#include "weir/app/config.hpp"

/// The readers of the config's larger tables.
namespace weir::app {

/// [http] and [certstream].
void read_servers(ConfigTable& root, Config& config);
void read_watch(ConfigTable& table, Config& config);
/// The keys of `[watch]` that judge certificates.
void read_rules(ConfigTable& table, Config& config);
/// `[sources]` and `[pipelines]`. Call it once all that is watched is known.
void read_sources(ConfigTable& root, const ConfigOverrides& extra, Config& config);
void read_alerts(ConfigTable& root, Config& config);
/// The keys that services and alert targets share. It sets the user agent too.
void read_pace(ConfigTable& table, sources::Profile& profile);

}  // namespace weir::app
