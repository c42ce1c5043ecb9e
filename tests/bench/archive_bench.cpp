#include <fmt/format.h>

#include "bench/big_database.hpp"

namespace weir::test {
namespace {

constexpr int batch = 500'000;

class Archive : public BigDatabase {
 protected:
  struct Speeds {
    double weir = 0;
    double copy = 0;
  };

  /// New certificates a second, from the start of the program to its end, and then by COPY of rows just like them.
  Speeds measure() {
    const std::int64_t before = big->number("SELECT count(*) FROM weir.certificates");
    log_.grow(batch);
    big->execute("SET LOCAL statement_timeout = 0; ANALYZE; CHECKPOINT");
    const double weir = milliseconds_for([&] { EXPECT_EQ(once().status, 0); });
    EXPECT_EQ(big->number("SELECT count(*) FROM weir.certificates"), before + batch);

    // The server's descriptor 3 is its own directory.
    big->execute(fmt::format(R"(
      SET LOCAL statement_timeout = 0;
      CREATE TEMP VIEW fresh AS SELECT s.* FROM weir.ct_sightings s JOIN weir.ct_logs l ON l.id = log
        WHERE name LIKE '%/log' AND entry_index >= {};
      COPY (SELECT sha256(tbs_sha256), ARRAY(SELECT 'x' || unnest(names)), issuer, serial, key_sha256,
                   not_before, not_after, first_seen FROM weir.certificates JOIN fresh USING (tbs_sha256)
            ORDER BY entry_index) TO '/proc/self/fd/3/certificates';
      COPY (SELECT entry_index, -1, watchlist, precertificate, doubted, sha256(tbs_sha256), sha256(sha256) FROM fresh
            ORDER BY entry_index) TO '/proc/self/fd/3/sightings';
      DROP VIEW fresh; CHECKPOINT)",
                             log_.size() - batch));
    const double copy = milliseconds_for([&] {
      big->execute(R"(
        SET LOCAL statement_timeout = 0; COPY weir.certificates FROM '/proc/self/fd/3/certificates';
        COPY weir.ct_sightings FROM '/proc/self/fd/3/sightings')");
    });
    const Speeds speeds{.weir = batch * 1000.0 / weir, .copy = batch * 1000.0 / copy};
    fmt::print("from {} rows: {:.0f} certificates a second; COPY {:.0f}; {:.0f}% of it\n", before, speeds.weir,
               speeds.copy, 100 * speeds.weir / speeds.copy);
    return speeds;
  }

 private:
  sim::Log& log_ = sim.add_log("log", LogProtocol::tiled, {.stride = 1});
};

TEST_F(Archive, WhenEmptyAndAtTenMillionRows) {
  const Speeds empty = measure();
  EXPECT_TRUE(empty.weir >= 25'000 || empty.weir >= 0.6 * empty.copy);
  add_certificates(1, 10'000'000 - (2 * batch));
  EXPECT_GE(measure().weir, empty.weir / 2);
}

}  // namespace
}  // namespace weir::test
