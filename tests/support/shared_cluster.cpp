#include "support/shared_cluster.hpp"

#include <cstdlib>
#include <memory>
#include <random>
#include <stdexcept>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <libpq-fe.h>

#include "weir/store/connection.hpp"
#include "weir/store/migrations.hpp"

namespace weir::test {
namespace {

const char* const template_name = "weir_template";

/// In a connection string, the last value of a repeated keyword applies.
std::string make_database_url(const std::string& cluster_url, const std::string& database_name) {
  return cluster_url + " dbname=" + database_name;
}

}  // namespace

std::optional<std::string> get_cluster_url() {
  const char* url = std::getenv(cluster_url_variable);  // NOLINT(concurrency-mt-unsafe): no test calls setenv
  return url == nullptr ? std::nullopt : std::optional<std::string>{url};
}

void execute_autocommit(const std::string& url, const std::string& sql) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection{PQconnectdb(url.c_str()), PQfinish};
  const std::unique_ptr<PGresult, decltype(&PQclear)> result{PQexec(connection.get(), sql.c_str()), PQclear};
  if (PQresultStatus(result.get()) != PGRES_COMMAND_OK) {
    throw std::runtime_error{fmt::format("{} failed: {}", sql, PQerrorMessage(connection.get()))};
  }
}

void create_template_database(const std::string& cluster_url) {
  execute_autocommit(cluster_url, fmt::format("CREATE DATABASE {}", template_name));
  store::Connection{{.url = make_database_url(cluster_url, template_name)}}.transact(store::migrate);
}

ClonedDatabase::ClonedDatabase(std::string cluster_url)
    : cluster_url_{std::move(cluster_url)}, name_{fmt::format("test_{:08x}", std::random_device{}())} {
  execute_autocommit(cluster_url_, fmt::format("CREATE DATABASE {} TEMPLATE {}", name_, template_name));
}

ClonedDatabase::~ClonedDatabase() {
  // FORCE terminates the sessions of daemons that the test has killed.
  EXPECT_NO_THROW(execute_autocommit(cluster_url_, fmt::format("DROP DATABASE {} WITH (FORCE)", name_)));
}

std::string ClonedDatabase::get_url() const { return make_database_url(cluster_url_, name_); }

}  // namespace weir::test
