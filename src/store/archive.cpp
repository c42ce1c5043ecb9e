#include "weir/store/archive.hpp"

#include "first_column.hpp"

namespace weir::store {

std::string read_identity(Transaction& transaction) {
  return transaction.query("SELECT id FROM weir.identity").at(0).text(0);
}

std::vector<std::string> read_watched_domains(Transaction& transaction) {
  return first_column(transaction.query(
      "SELECT unnest(domains) FROM (SELECT * FROM weir.watchlists ORDER BY last_used DESC LIMIT 1) w"));
}

std::vector<std::string> read_stored_names(Transaction& transaction, std::string& cursor) {
  std::vector<std::string> names;
  const Rows rows = transaction.query(R"(
    SELECT tbs_sha256, name
    FROM (SELECT * FROM weir.certificates WHERE tbs_sha256 > $1 ORDER BY tbs_sha256 LIMIT 20000) c
    LEFT JOIN unnest(names) name ON true ORDER BY tbs_sha256)",
                                      Bytes{cursor});
  for (const Row& row : rows) names.push_back(row.is_null(1) ? "" : row.text(1));
  if (!rows.empty()) cursor = rows.back().bytes(0);
  return names;
}

}  // namespace weir::store
