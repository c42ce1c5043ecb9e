#include "weir/policy/certificate_history.hpp"

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/model/words.hpp"

namespace weir::policy {
namespace {

/// Keeps a key within the size of an index entry.
constexpr std::size_t max_value_size = 300;

}  // namespace

HistoryKey make_name_key(const std::string& name) { return {"name", model::printable(name, max_value_size)}; }

HistoryKey make_issuer_key(std::string_view domain, const std::string& issuer) {
  const std::string authority = model::letters_of(model::authority_of(issuer));
  return {"issuer", model::printable(domain, max_value_size) + ' ' + model::printable(authority, max_value_size)};
}

HistoryKey make_public_key_key(const model::Hash& key_sha256) {
  return {"key", model::to_hex(model::view(key_sha256))};
}

std::set<std::string> list_domains(std::span<const std::string> names) {
  std::set<std::string> domains;
  for (const std::string& name : names) domains.emplace(model::owner_domain(name));
  return domains;
}

std::vector<HistoryKey> list_credential_keys(std::span<const std::string> names, const std::string& issuer,
                                             const std::optional<model::Hash>& key_sha256) {
  std::vector<HistoryKey> keys;
  for (const std::string& domain : list_domains(names)) keys.push_back(make_issuer_key(domain, issuer));
  if (key_sha256) keys.push_back(make_public_key_key(*key_sha256));
  return keys;
}

}  // namespace weir::policy
