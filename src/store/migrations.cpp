#include "weir/store/migrations.hpp"

#include <array>

#include <fmt/format.h>

#include "locks.hpp"

namespace weir::store {
namespace {

constexpr std::array migrations{
#include "migrations.inc"
};

std::size_t schema_version(Transaction& transaction) {
  // Asked of the catalog's rows: a look-up by name can miss a table that was made while this waited for the lock.
  if (transaction.query("SELECT 1 FROM pg_tables WHERE schemaname = 'weir' AND tablename = 'migrations'").empty()) {
    return 0;
  }
  const auto version =
      transaction.query("SELECT coalesce(max(version), 0) FROM weir.migrations")[0].number<std::size_t>(0);
  if (version > migrations.size()) {
    throw Incompatible{
        fmt::format("the database's schema is version {}, which is newer than this weir knows ({}); upgrade weir. "
                    "Nothing was changed",
                    version, migrations.size())};
  }
  return version;
}

void create_schema(Transaction& transaction) {
  const std::string encoding = transaction.query("SHOW server_encoding")[0].text(0);
  if (encoding != "UTF8" && encoding != "SQL_ASCII") {
    throw Incompatible{fmt::format("the database's encoding is {}; create it with ENCODING 'UTF8'", encoding)};
  }
  // IF NOT EXISTS would need the right to create schemas even where an administrator has made this one.
  if (transaction.query("SELECT 1 FROM pg_namespace WHERE nspname = 'weir'").empty()) {
    transaction.query("CREATE SCHEMA weir");
  }
  transaction.query(
      "CREATE TABLE weir.migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())");
}

}  // namespace

void migrate(Transaction& transaction) {
  if (schema_version(transaction) == migrations.size()) return;
  transaction.query("SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0");
  take_lock(transaction, migration_lock);
  std::size_t version = schema_version(transaction);
  if (version == 0) create_schema(transaction);
  while (version < migrations.size()) {
    transaction.query(migrations.at(version++));
    transaction.query("INSERT INTO weir.migrations (version) VALUES ($1)", version);
  }
}

}  // namespace weir::store
