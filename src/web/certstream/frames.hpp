#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "weir/model/ct.hpp"
#include "weir/sources/ct/leaf.hpp"

/// certstream's messages, as JSON text.
namespace weir::web {

/// The messages about one log entry. What they have in common is worked out once, and only if it is asked for.
class EntryMessages {
 public:
  /// Throws `Malformed`. The arguments must outlive it.
  EntryMessages(const model::LogInfo& log, std::uint64_t index, const sources::ct::TimestampedEntry& entry,
                std::string_view precertificate);

  [[nodiscard]] std::string domains_only() const;
  [[nodiscard]] std::string lite();
  /// `chain` has what `issuer_json` gives, between commas.
  [[nodiscard]] std::string full(std::string_view chain);

 private:
  const std::string& opening();

  const model::LogInfo& log_;
  std::uint64_t index_;
  const sources::ct::TimestampedEntry& entry_;
  model::TbsCertificate tbs_;
  std::string_view der_;
  /// Up to the last member of `leaf_cert`.
  std::string opening_;
};

/// Throws `Malformed`.
[[nodiscard]] std::string issuer_json(std::string_view der);
[[nodiscard]] std::string heartbeat_message();

}  // namespace weir::web
