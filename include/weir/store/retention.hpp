#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "weir/store/sql.hpp"

/// Each deletes one batch of what is older than `age`, so that no writer waits for long.
namespace weir::store {

struct Pruning {
  std::chrono::seconds age{};
  /// Kept from one batch to the next.
  std::string position = "-infinity";
  std::size_t deleted = 0;
  bool finished = false;
};

/// Certificates that no finding rests on.
void prune_archive(Transaction& transaction, Pruning& pruning);
/// What finished look-ups have left. A poll's answer is its baseline, and stays.
void prune_answers(Transaction& transaction, Pruning& pruning);
/// Those that were delivered.
void prune_alerts(Transaction& transaction, Pruning& pruning);
/// People and sole traders that no watched company's last poll has.
void prune_personal_data(Transaction& transaction, Pruning& pruning);
/// Those that are decided, with their decisions.
void prune_findings(Transaction& transaction, Pruning& pruning);
void prune_dead_letters(Transaction& transaction, Pruning& pruning);

/// The polls and alert targets of installations that have not noted their presence. One that returns sets them again.
void prune_installations(Transaction& transaction, Pruning& pruning);
void note_presence(Transaction& transaction, const std::string& installation);
/// For `read_status`. Call it after `note_presence`.
void set_config_warnings(Transaction& transaction, const std::string& installation,
                         const std::vector<std::string>& warnings);

}  // namespace weir::store
