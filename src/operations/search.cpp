#include "weir/store/search.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/dns_name.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/arguments.hpp"
#include "weir/operations/operations.hpp"

namespace weir::operations {
namespace {

using store::Position;
using store::SearchBy;

/// Where each of the lists in a page goes on, unless it has ended.
using Positions = std::vector<std::optional<Position>>;

Report to_cursor(const Positions& positions) {
  if (std::ranges::none_of(positions, &std::optional<Position>::has_value)) return nullptr;
  Report parts = Report::array();
  for (const auto& position : positions) parts.push_back(position ? Report(*position) : Report{});
  return model::to_hex(model::serialize_json(parts));
}

Positions from_cursor(const std::string& cursor, std::size_t lists) try {
  Positions positions(lists, Position{});
  if (cursor.empty()) return positions;
  const model::Json parts = model::parse_json(model::from_hex(cursor));
  for (std::size_t i = 0; i < lists; ++i) {
    positions[i] = parts.at(i).is_null() ? std::nullopt : std::optional{parts.at(i).get<Position>()};
  }
  return positions;
} catch (const std::exception&) {
  throw UsageError{"cursor: send the next of the page before, unchanged"};
}

/// Browsers and OpenSSL put colons or spaces between the bytes.
std::string to_digits(std::string_view text) {
  std::string digits = model::to_lower_ascii(text.substr(text.find('=') + 1));
  std::erase_if(digits, [](char c) { return c == ':' || c == ' '; });
  return digits.find_first_not_of("0123456789abcdef") == std::string::npos ? digits : "";
}

bool is_fingerprint(std::string_view text) { return to_digits(text).size() == 2 * sizeof(model::Hash); }

/// From a name, a URL, or a tree as a watchlist, a certificate or crt.sh writes it.
std::optional<std::string> to_tree(std::string_view text) {
  text = model::host_of(text);
  if (text.starts_with("*.") || text.starts_with("%.")) text.remove_prefix(1);
  if (text.starts_with('.')) text.remove_prefix(1);
  if (text.ends_with('.')) text.remove_suffix(1);
  const auto name = model::to_ascii_name(text);
  return name && model::is_host_name("www." + *name) && !name->empty() ? name : std::nullopt;
}

SearchBy guess(const std::string& text) {
  constexpr std::size_t sha1_digits = 40;
  if (is_fingerprint(text)) return SearchBy::fingerprint;
  if (to_digits(text).size() == sha1_digits && text.contains(':')) return SearchBy::fingerprint;
  if (model::to_address(text)) return SearchBy::name;
  return text.contains('.') && to_tree(text) ? SearchBy::tree : SearchBy::substring;
}

SearchBy choose(const std::string& written, const std::string& text) {
  if (written.empty()) return guess(text);
  const auto* found = std::ranges::find(store::search_by_names, model::to_lower_ascii(written));
  if (found != store::search_by_names.end()) return static_cast<SearchBy>(found - store::search_by_names.begin());
  throw UsageError{fmt::format("by: write one of {}", fmt::join(store::search_by_names, ", "))};
}

std::string spell(SearchBy by, const std::string& text) {
  switch (by) {
    case SearchBy::name:
      if (text.starts_with("*.")) return "*." + to_tree(text).value_or(text.substr(2));
      return model::to_address(text).value_or(to_tree(text).value_or(text));
    case SearchBy::tree:
      if (const auto tree = to_tree(text)) return *tree;
      throw UsageError{text + " is not a domain name; search by substring for a part of one"};
    case SearchBy::fingerprint:
      if (is_fingerprint(text)) return to_digits(text);
      throw UsageError{"write a SHA-256 fingerprint, which has 64 hexadecimal digits; SHA-1 is not stored"};
    case SearchBy::substring:
      return model::to_lower_ascii(text);
    case SearchBy::issuer:
      break;
  }
  return text;
}

store::Search interpret(const SearchQuery& query) try {
  const std::string text = to_query(refang(query.text));
  const SearchBy by = choose(query.by, text);
  return {.by = by, .text = spell(by, text), .limit = query.limit};
} catch (const std::invalid_argument& error) {
  throw UsageError{fmt::format("to search, {}", error.what())};
}

}  // namespace

Report search(Transaction& transaction, const SearchQuery& query) {
  const store::Search wanted = interpret(query);
  Positions after = from_cursor(query.cursor, 2);
  if (query.without_certificates) after[0].reset();
  if (query.without_entities) after[1].reset();
  const auto read = [&](const std::optional<Position>& position, auto* list) {
    return position ? list(transaction, wanted, *position) : store::SearchPage{};
  };
  store::SearchPage certificates = read(after[0], store::search_certificates);
  store::SearchPage entities = read(after[1], store::search_entities);
  return {{"by", store::search_by_names.at(static_cast<std::size_t>(wanted.by))},
          {"text", wanted.text},
          {"certificates", std::move(certificates.rows)},
          {"entities", std::move(entities.rows)},
          {"next", to_cursor({certificates.next, entities.next})}};
}

Report list_entities(Transaction& transaction, const std::string& type, std::size_t limit, const std::string& cursor) {
  store::SearchPage page = store::list_entities(transaction, model::to_lower_ascii(type), limit,
                                                from_cursor(cursor, 1)[0].value_or(Position{}));
  return {{"items", std::move(page.rows)}, {"next", to_cursor({page.next})}};
}

}  // namespace weir::operations
