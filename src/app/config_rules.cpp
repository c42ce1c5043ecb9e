#include "config_sections.hpp"
#include "weir/model/identifiers.hpp"

namespace weir::app {
namespace {

watch::Brand read_brand(ConfigTable& table) {
  watch::Brand brand;
  const auto add_spelling = [&](const std::string& text) { brand.spellings.push_back(watch::parse_brand(text)); };
  table.text("name", add_spelling);
  if (brand.spellings.empty()) table.fail("name", "a brand needs one");
  table.texts("aliases", add_spelling);
  brand.strictness = static_cast<watch::Strictness>(table.choice("strictness", watch::strictness_names).value_or(0));
  table.texts("exceptions", [&](const std::string& text) { brand.exceptions.push_back(watch::parse_exception(text)); });
  return brand;
}

model::Hash parse_key(std::string text) {
  std::erase_if(text, [](char c) { return c == ':' || c == ' '; });
  try {
    return model::to_hash(text.ends_with('=') ? model::from_base64(text) : model::from_hex(text));
  } catch (const model::Malformed&) {
    throw std::invalid_argument{"write the SHA-256 of the key's SubjectPublicKeyInfo, in hexadecimal or base64"};
  }
}

}  // namespace

void read_rules(ConfigTable& table, Config& config) {
  watch::RuleSettings& rules = config.rules;
  const auto add_brand = [&](const std::string& text) {
    rules.brands.push_back({.spellings = {watch::parse_brand(text)}});
  };
  for (ConfigTable* brand : table.tables("brands", add_brand)) rules.brands.push_back(read_brand(*brand));
  table.texts("lures", [&](const std::string& text) { rules.lures.push_back(watch::parse_lure(text)); });
  table.texts("patterns", [&](const std::string& text) {
    watch::validate_pattern(text);
    rules.patterns.push_back(text);
  });
  table.texts("issuers", [&](const std::string& text) {
    if (model::fold(text).empty()) throw std::invalid_argument{R"(write a CA's name, such as "Let's Encrypt")"};
    rules.trust.issuers.push_back(text);
  });
  table.texts("keys", [&](const std::string& text) { rules.trust.keys.insert(parse_key(text)); });
  for (const auto& [key, unused] : {std::pair{"brands", rules.brands.empty()},
                                    {"patterns", rules.patterns.empty()},
                                    {"issuers", rules.trust.issuers.empty()},
                                    {"keys", rules.trust.keys.empty()}}) {
    if (!unused) config.watch_origins.try_emplace(key, table.where(key));
  }
}

}  // namespace weir::app
