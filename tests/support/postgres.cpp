#include "support/postgres.hpp"

#include <csignal>
#include <fstream>

#include <gtest/gtest.h>

#include "support/scratch.hpp"
#include "weir/store/migrations.hpp"

namespace weir::test {

Postgres::Postgres(const std::filesystem::path& state_dir, ServerMode mode)
    : pid_file_{state_dir / "postgres/server/data/postmaster.pid"},
      clone_{mode == ServerMode::shared ? get_cluster_url() : std::nullopt},
      endpoint_{clone_ ? store::Endpoint{.url = clone_->get_url()} : server_.emplace(state_dir).endpoint()},
      connection_{endpoint_} {
  connection_.transact(store::migrate);
}

pid_t Postgres::read_server_pid() const {
  if (is_shared()) throw std::logic_error{"signalling the server requires ServerMode::dedicated"};
  return std::stoi(slurp(pid_file_));
}

std::set<std::string> Postgres::column(const std::string& sql) {
  std::set<std::string> values;
  connection_.transact([&](store::Transaction& transaction) {
    for (const store::Row& row : transaction.query(sql)) values.insert(row.is_null(0) ? "NULL" : row.text(0));
  });
  return values;
}

std::int64_t Postgres::number(const std::string& sql) {
  const std::set<std::string> values = column(sql);
  return values.size() == 1 && *values.begin() != "NULL" ? std::stoll(*values.begin()) : -1;
}

void Postgres::crash() {
  kill(read_server_pid(), SIGQUIT);
  EXPECT_TRUE(eventually([this] {
    try {
      execute("SELECT 1");
      return false;
    } catch (const store::Unavailable&) {
      return true;
    }
  }));
}

void Postgres::signal(int number) const {
  const pid_t postmaster = read_server_pid();
  kill(postmaster, number);
  for (const auto& entry : std::filesystem::directory_iterator{"/proc"}) {
    pid_t pid = 0;
    pid_t parent = 0;
    std::string ignored;
    std::ifstream{entry.path() / "stat"} >> pid >> ignored >> ignored >> parent;
    if (parent == postmaster) kill(pid, number);
  }
}

}  // namespace weir::test
