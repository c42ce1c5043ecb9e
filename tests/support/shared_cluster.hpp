#pragma once

#include <optional>
#include <string>

/// The Postgres cluster that `with-shared-cluster` runs for all tests of one run.
namespace weir::test {

/// The environment variable that holds the cluster's connection string.
inline constexpr const char* cluster_url_variable = "WEIR_TEST_CLUSTER_URL";

/// Returns `std::nullopt` outside `with-shared-cluster`.
[[nodiscard]] std::optional<std::string> get_cluster_url();

/// Runs `sql` outside a transaction block, as CREATE DATABASE and ALTER SYSTEM require. Throws `std::runtime_error`.
void execute_autocommit(const std::string& url, const std::string& sql);

/// Creates the migrated database that each `ClonedDatabase` copies.
void create_template_database(const std::string& cluster_url);

/// A copy of the template database, dropped on destruction.
class ClonedDatabase {
 public:
  explicit ClonedDatabase(std::string cluster_url);
  ClonedDatabase(const ClonedDatabase&) = delete;
  ClonedDatabase& operator=(const ClonedDatabase&) = delete;
  ~ClonedDatabase();

  [[nodiscard]] std::string get_url() const;

 private:
  std::string cluster_url_;
  std::string name_;
};

}  // namespace weir::test
