#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "weir/model/json_text.hpp"
#include "weir/net/http.hpp"

namespace weir::alerts {

enum class Kind : std::uint8_t { webhook, jsonl, slack, teams, mattermost, discord };
inline constexpr std::array kind_names{"webhook", "jsonl", "slack", "teams", "mattermost", "discord"};

/// What a generic webhook is sent, and every other format is made from. docs/alerts.md describes it.
using Message = model::OrderedJson;

struct Target {
  Kind kind = Kind::webhook;
  /// With `model::alert_prefix`.
  std::string name;
  /// A secret.
  std::string url;
  std::filesystem::path path;
  /// The key that signs a generic webhook.
  std::string secret;

  int min_score = 70;
  int digest_score = 45;
  std::chrono::steady_clock::duration digest_interval = std::chrono::hours{24};
  /// The most single alerts in ten minutes.
  std::int64_t burst = 10;

  [[nodiscard]] bool is_chat() const { return kind != Kind::webhook && kind != Kind::jsonl; }
};

/// For all kinds but `jsonl`.
[[nodiscard]] net::Request request_for(const Target& target, const Message& message,
                                       std::chrono::system_clock::time_point now);
/// Appends a line for each alert, and returns once they are on the disk. Throws `std::system_error`.
void append_lines(const std::filesystem::path& path, const Message& message);

/// Takes a secret as Standard Webhooks writes it, or any other text as it is. Throws `model::Malformed`.
[[nodiscard]] std::string signing_key(const std::string& secret);

}  // namespace weir::alerts
