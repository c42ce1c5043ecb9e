#include "weir/store/watched_domains.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "first_column.hpp"
#include "weir/model/text.hpp"

namespace weir::store {
namespace {

/// Calls `visit` with `name_or_item`, and with each tree item that contains it.
void visit_covering_items(std::string_view name_or_item, const auto& visit) {
  visit(std::string{name_or_item});
  std::string_view domain = name_or_item.substr(name_or_item.starts_with('.') ? 1 : 0);
  for (; !domain.empty(); model::take_until(domain, '.')) visit('.' + std::string{domain});
  visit(std::string{"."});
}

}  // namespace

void register_watched_domains(Transaction& transaction, const std::vector<std::string>& items) {
  const model::Hash digest = model::sha256({fmt::to_string(fmt::join(items, " "))});
  // A million new items take longer than the usual limits, and other lanes wait for the same row.
  transaction.query("SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0");
  const Rows changed = transaction.query(
      "UPDATE weir.applied_settings SET domains_sha256 = $1 WHERE domains_sha256 IS DISTINCT FROM $1 RETURNING 1",
      Bytes{model::view(digest)});
  if (changed.empty()) return;
  transaction.query(R"(
    WITH difference AS (
      SELECT item, input.item IS NOT NULL AS is_current
      FROM (SELECT DISTINCT unnest($1::text[]) COLLATE "C") input (item) FULL JOIN weir.watched_domains w USING (item)
      WHERE (input.item IS NOT NULL) IS DISTINCT FROM w.is_current)
    INSERT INTO weir.watched_domains (item, is_current) SELECT * FROM difference ORDER BY item
    ON CONFLICT (item) DO UPDATE SET is_current = excluded.is_current)",
                    items);
}

std::vector<std::string> list_domains_with_baseline(Transaction& transaction) {
  return first_column(transaction.query("SELECT item FROM weir.domain_baselines WHERE is_current AND is_complete"));
}

void BaselineLookup::add_certificate(std::span<const std::string> names, const std::set<std::string>& items) {
  const auto request = [this](std::string item) { requested_items_.insert(std::move(item)); };
  for (const std::string& name : names) visit_covering_items(name, request);
  for (const std::string& item : items) visit_covering_items(item, request);
}

void BaselineLookup::load(Transaction& transaction) {
  if (requested_items_.empty()) return;
  for (const Row& row : transaction.query(R"(
         SELECT item, floor(extract(epoch FROM since))::int8, is_complete FROM weir.domain_baselines
         WHERE item = ANY($1::text[]))",
                                          std::vector(std::from_range, requested_items_))) {
    baselines_[row.text(0)] = {.watched_since = row.number(1), .is_complete = row.flag(2)};
  }
}

policy::DomainBaseline BaselineLookup::get_baseline(std::span<const std::string> names,
                                                    const std::set<std::string>& items) const {
  policy::DomainBaseline result{.is_complete = true};
  // Lowers `watched_since`, and returns whether `name_or_item` has a complete baseline.
  const auto merge_baselines = [&](std::string_view name_or_item) {
    bool is_complete = false;
    visit_covering_items(name_or_item, [&](const std::string& item) {
      const auto found = baselines_.find(item);
      if (found == baselines_.end()) return;
      const policy::DomainBaseline& baseline = found->second;
      if (!result.watched_since || baseline.watched_since < result.watched_since)
        result.watched_since = baseline.watched_since;
      is_complete |= baseline.is_complete;
    });
    return is_complete;
  };
  for (const std::string& name : names) merge_baselines(name);
  for (const std::string& item : items) result.is_complete &= merge_baselines(item);
  return result;
}

}  // namespace weir::store
