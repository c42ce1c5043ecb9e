#pragma once

#include <chrono>
#include <map>
#include <string>

#include "weir/net/http_client.hpp"
#include "weir/runtime/signal.hpp"
#include "weir/sources/ct/submission.hpp"

namespace weir::web {

/// The certificates in chains, each described once. Use it from one thread.
class Issuers {
 public:
  explicit Issuers(std::string user_agent) : user_agent_{std::move(user_agent)} {}

  /// As `EntryMessages::full` takes it. It ends before the first certificate that is not to be had.
  [[nodiscard]] std::string chain_of(const sources::ct::Submission& submission);

  /// A tiled log names its issuers by their hashes. This says whether to ask it for this one.
  [[nodiscard]] bool lacks(const model::LogInfo& log, const model::Hash& fingerprint) const;
  /// A log that fails is left alone for a minute.
  [[nodiscard]] runtime::Task<> fetch(net::HttpClient& http, const model::LogInfo& log, model::Hash fingerprint);

 private:
  void learn(const model::Hash& fingerprint, std::string_view der);

  std::string user_agent_;
  /// Empty for one that cannot be read.
  std::map<model::Hash, std::string> described_;
  std::size_t bytes_ = 0;
  std::map<std::string, std::chrono::steady_clock::time_point> left_alone_until_;
};

}  // namespace weir::web
