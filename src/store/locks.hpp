#pragma once

#include <cstdint>

#include "weir/store/sql.hpp"

namespace weir::store {

/// Keys of transaction-level advisory locks. The high half spells "weir".
inline constexpr std::int64_t migration_lock = 0x7765697200000001;
/// Held while a daemon joins or registers its log list.
inline constexpr std::int64_t membership_lock = 0x7765697200000002;
/// Shared by CT's writers, so that none adds to a certificate that is being retracted.
inline constexpr std::int64_t certificates_lock = 0x7765697200000003;
/// Held by whoever adds or finishes jobs. It is taken last, so its holder waits for no other writer.
inline constexpr std::int64_t queue_lock = 0x7765697200000004;
/// Held by whoever packs alerts into messages, or replaces the targets.
inline constexpr std::int64_t alerts_lock = 0x7765697200000005;
/// Held by whoever is about to report a source's silence.
inline constexpr std::int64_t silence_lock = 0x7765697200000006;
/// Shared by those who store personal data, and held alone by whoever erases some.
inline constexpr std::int64_t erasure_lock = 0x7765697200000007;
/// Held by whoever writes findings or the certificate history. It is taken after `certificates_lock` and any lease, and
/// before the graph and `queue_lock`.
inline constexpr std::int64_t findings_lock = 0x7765697200000008;
/// The first half of a key whose second half is the hash of an installation.
inline constexpr std::int32_t installation_locks = 0x77656972;

/// Waits for the lock, and holds it alone until the transaction ends.
inline void take_lock(Transaction& transaction, std::int64_t key) {
  transaction.query("SELECT pg_advisory_xact_lock($1)", key);
}

}  // namespace weir::store
