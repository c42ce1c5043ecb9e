#include "bench/big_database.hpp"

#include <future>

#include <fmt/format.h>

#include "weir/store/migrations.hpp"

namespace weir::test {

BigDatabase::BigDatabase() : Deployment{{.population = {.watched_every = 10'000}}} {
  store::Connection{server.endpoint()}.transact(store::migrate);
  big = std::make_unique<Postgres>(scratch.path() / "archive");
  // Certificate n is for one of 2 million domains, or for a customer of one of 100 platforms, whose sizes fall off
  // steeply.
  big->execute(R"(
    CREATE FUNCTION name_of(n int) RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN n % 5 = 0
      THEN left(md5(n::text), 12) || '.platform' || (power(n % 997 / 997.0::float, 4) * 100)::int || '.example'
      ELSE left(md5((n % 2000000)::text), 14) || '.example' END $$)");
  configure({.state_dir = "archive", .top = "retention.archive = 'forever'", .ct = "archive = true"});
}

void BigDatabase::add_certificates(int first, int last) {
  const auto add = [this](int from, int to) {
    store::Connection connection{big->endpoint()};
    for (constexpr int batch = 20'000; from <= to; from += batch) {
      connection.transact([&](store::Transaction& transaction) {
        transaction.query(fmt::format(R"(
          SET LOCAL statement_timeout = 0;
          INSERT INTO weir.certificates
          SELECT sha256(n::text::bytea), ARRAY[name_of(n), 'www.' || name_of(n)],
                 'C=ZZ, O=Trust ' || n % 40 || ', CN=R' || n % 9, decode(md5(n::text), 'hex'),
                 sha256(n::text::bytea || 'k'), to_timestamp(1790000000 + n), to_timestamp(1797000000 + n),
                 to_timestamp(1790000000 + n / 500) FROM generate_series({0}, {1}) n;
          INSERT INTO weir.ct_sightings
          SELECT n, (SELECT id FROM weir.ct_logs WHERE name = 'old'), 1, n % 2 = 1, false, sha256(n::text::bytea),
                 CASE WHEN n % 2 = 0 THEN sha256(n::text::bytea || 'f') END FROM generate_series({0}, {1}) n)",
                                      from, std::min(to, from + batch - 1)));
      });
    }
  };
  big->execute(R"(
    INSERT INTO weir.ct_logs (log_id, name, listed, from_beginning) VALUES ('old', 'old', false, true)
    ON CONFLICT DO NOTHING)");
  const int middle = first + ((last - first) / 2);
  auto half = std::async(std::launch::async, add, first, middle);
  add(middle + 1, last);
  half.get();
}

double milliseconds_for(const std::function<void()>& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - began}.count();
}

}  // namespace weir::test
