#include "issuers.hpp"

#include "frames.hpp"

namespace weir::web {
namespace {

using std::chrono::steady_clock;

/// Several times all the intermediates that are in use.
constexpr std::size_t max_bytes = 16'000'000;
constexpr std::size_t max_issuer_size = 64'000;

}  // namespace

std::string Issuers::chain_of(const sources::ct::Submission& submission) {
  std::string chain;
  for (std::size_t i = 0; i < submission.fingerprints.size(); ++i) {
    const model::Hash& fingerprint = submission.fingerprints[i];
    if (i < submission.issuers.size() && !described_.contains(fingerprint)) learn(fingerprint, submission.issuers[i]);
    const auto found = described_.find(fingerprint);
    if (found == described_.end() || found->second.empty()) break;
    chain.append(i == 0 ? "" : ",").append(found->second);
  }
  return chain;
}

bool Issuers::lacks(const model::LogInfo& log, const model::Hash& fingerprint) const {
  const auto pause = left_alone_until_.find(log.id);
  return !described_.contains(fingerprint) && (pause == left_alone_until_.end() || pause->second < steady_clock::now());
}

runtime::Task<> Issuers::fetch(net::HttpClient& http, const model::LogInfo& log, model::Hash fingerprint) {
  std::string der;
  try {
    der = (co_await http.get({.url = log.url + "issuer/" + model::to_hex(model::view(fingerprint)),
                              .headers = {{"User-Agent", user_agent_}},
                              .max_body = max_issuer_size}))
              .body;
  } catch (const net::Error&) {
    der.clear();
  }
  if (model::sha256({der}) == fingerprint) co_return learn(fingerprint, der);
  left_alone_until_[log.id] = steady_clock::now() + std::chrono::minutes{1};
}

void Issuers::learn(const model::Hash& fingerprint, std::string_view der) {
  if (bytes_ > max_bytes) {
    described_.clear();
    bytes_ = 0;
  }
  std::string& described = described_[fingerprint];
  try {
    described = issuer_json(der);
  } catch (const model::Malformed&) {
    described.clear();
  }
  bytes_ += described.size() + sizeof(decltype(described_)::value_type);
}

}  // namespace weir::web
