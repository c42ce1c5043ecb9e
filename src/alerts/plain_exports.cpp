#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "digest_set.hpp"
#include "weir/alerts/exports.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/text.hpp"

namespace weir::alerts {
namespace {

using model::OrderedJson;

/// A spreadsheet would run it as a formula, or take it for a number and lose digits.
bool would_not_stay_text(std::string_view cell) {
  cell = model::trim(cell);
  for (const std::string_view start : {"=", "+", "-", "@", "＝", "＋", "－", "＠"}) {
    if (cell.starts_with(start)) return true;
  }
  return !cell.empty() && cell.find_first_not_of("0123456789e") == std::string_view::npos &&
         (cell.starts_with('0') || cell.size() > 11);
}

std::string csv_cell(const OrderedJson& value) {
  if (value.is_null()) return {};
  if (!value.is_string() && !value.is_array()) return model::serialize_json(value);
  std::string text;
  for (const OrderedJson& part : value) text += (text.empty() ? "" : "; ") + model::printable(part.get<std::string>());
  // A spreadsheet that splits at semicolons ignores these quotes, so no part may begin a formula either.
  for (std::size_t at = text.find(';'); at != std::string::npos; at = text.find(';', at + 1)) {
    const std::size_t next = text.find_first_not_of(" \"", at + 1);
    if (next != std::string::npos && std::string_view{"=+-@"}.contains(text[next])) text.insert(next, "'");
  }
  return fmt::format("\"{}{}\"", would_not_stay_text(text) ? "'" : "", boost::replace_all_copy(text, "\"", "\"\""));
}

/// It leaves room for the zone's own name, and no trigger of another kind can be smuggled in.
bool fits_a_zone(std::string_view domain) {
  constexpr std::size_t longest_domain = 200;
  constexpr std::size_t longest_label = 63;
  if (domain.size() > longest_domain || domain.substr(domain.rfind('.') + 1).starts_with("rpz-")) return false;
  while (!domain.empty()) {
    if (model::take_until(domain, '.').size() > longest_label) return false;
  }
  return true;
}

}  // namespace

bool Export::was_to_block(const OrderedJson& finding) const {
  constexpr std::array about_strangers{"lookalike", "pattern", "reputation"};
  const std::string subject = finding.at("subject");
  const bool is_suffix = model::owner_domain("a." + subject).size() > subject.size() && subject.contains('.');
  return (finding.at("ever_confirmed") == true || finding.at("status") == "confirmed") && !is_suffix &&
         std::ranges::contains(about_strangers, finding.at("kind").get<std::string>()) && !is_ours(subject);
}

void write_csv(std::ostream& out, const Export& data) {
  constexpr std::array columns{
      "id",        "kind",       "subject",    "score",           "status",  "reasons", "first_seen",
      "last_seen", "decided_by", "decided_at", "decision_reason", "names",   "issuer",  "not_before",
      "not_after", "tbs_sha256", "log",        "index",           "verified"};
  out << fmt::format("{}\r\n", fmt::join(columns, ","));
  data.visit_findings([&](const OrderedJson& finding) {
    std::array<std::string, columns.size()> cells;
    std::ranges::transform(columns, cells.begin(), [&](const char* column) { return csv_cell(finding.at(column)); });
    out << fmt::format("{}\r\n", fmt::join(cells, ","));
  });
}

std::size_t write_rpz(std::ostream& out, const Export& data) {
  out << fmt::format("$TTL 300\n@ IN SOA localhost. hostmaster.localhost. {} 3600 600 604800 300\n@ IN NS localhost.\n",
                     std::chrono::system_clock::to_time_t(data.now));
  std::size_t left_out = 0;
  DigestSet domains;
  data.visit_findings([&](const OrderedJson& finding) {
    const auto domain = model::to_domain(finding.at("subject").get<std::string>());
    if (!domain || !data.is_to_block(finding) || !fits_a_zone(*domain)) {
      ++left_out;
    } else if (domains.insert(*domain)) {
      out << fmt::format("{0} IN CNAME .\n*.{0} IN CNAME .\n", *domain);
    }
  });
  return left_out;
}

}  // namespace weir::alerts
