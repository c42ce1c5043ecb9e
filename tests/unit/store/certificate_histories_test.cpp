#include <ctime>
#include <format>

#include "support/postgres.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"
#include "weir/store/alerts.hpp"
#include "weir/store/certificate_findings.hpp"
#include "weir/store/certificate_trust.hpp"
#include "weir/store/ct_entries.hpp"
#include "weir/store/ct_ledger.hpp"
#include "weir/store/triage.hpp"
#include "weir/store/watched_domains.hpp"

namespace weir::store {
namespace {

using test::pick;

struct Issuance {
  int number = 0;
  std::string domain;
  std::string authority;
  std::string key;
  bool predates_watching = false;

  [[nodiscard]] std::string get_name() const { return std::format("host{}.{}", number % 2, domain); }
  [[nodiscard]] std::string get_serial() const { return std::to_string(number); }
};

/// Drives the store through one random history, beside an independent record of what has been accepted.
class History {
 public:
  explicit History(Transaction& transaction) : transaction_{transaction} {
    register_logs(transaction_, std::vector<model::LogInfo>{{.id = "id", .name = "log"}}, false);
    member_ = join(transaction_, {.installation = "test"}).membership.value();
    lease_ = exchange_leases(transaction_, member_, {}, {"id"}).at(0).lease;
    subscribe(transaction_, "test", {{.target = "target", .min_score = 70, .digest_score = 45}});
    register_watched_domains(transaction_, {".a.test", ".b.test"});
    // Only a.test has a complete baseline.
    transaction_.query(R"(
      INSERT INTO weir.answers (source, kind, subject, summary, whole, followed)
      VALUES ('crtsh', 'certificates', '.a.test', '{}', true, true))");
  }

  void apply_random_event() {
    const int event = pick(0, 9);
    if (event < 4) return observe(pick_issuance(false), &History::write_log_entry);
    if (event < 7) return observe(pick_issuance(event == 6), &History::write_crtsh_row);
    if (event < 9) return decide_at_random();
    settings_.issuers.clear();
    if (pick(0, 1) == 1) settings_.issuers = {std::format("CA{}", pick(0, 3))};
    if (pick(0, 3) == 0) settings_.keys = {model::sha256({"key0"})};
    rescore_certificates(transaction_, settings_);
    for (const Issuance& issuance : issuances_) {
      if (is_breach(issuance)) RC_ASSERT(count_alerts(issuance, "urgent") > 0);
    }
  }

 private:
  [[nodiscard]] bool is_breach(const Issuance& issuance) const {
    return !settings_.issuers.empty() && settings_.issuers.front() != issuance.authority;
  }

  /// Sometimes one that another source has already listed.
  Issuance pick_issuance(bool predates_watching) {
    if (!issuances_.empty() && pick(0, 3) == 0) return issuances_.at(pick<std::size_t>(0, issuances_.size() - 1));
    return {.number = static_cast<int>(issuances_.size()),
            .domain = pick(0, 1) == 0 ? "a.test" : "b.test",
            .authority = std::format("CA{}", pick(0, 3)),
            .key = std::format("key{}", pick(0, 2)),
            .predates_watching = predates_watching};
  }

  void observe(const Issuance& issuance, void (History::*write)(const Issuance&)) {
    const bool is_first_sighting = std::cmp_equal(issuance.number, issuances_.size());
    if (is_first_sighting) issuances_.push_back(issuance);
    (this->*write)(issuance);
    const std::string issuer = issuance.domain + issuance.authority;
    if (!is_breach(issuance) && (issuance.predates_watching || !settings_.issuers.empty())) accepted_.insert(issuer);
    // crt.sh does not give the key.
    const bool has_accepted_key =
        write == &History::write_log_entry &&
        (accepted_.contains(issuance.key) || settings_.keys.contains(model::sha256({issuance.key})));
    const bool is_excused = accepted_.contains(issuer) || has_accepted_key;
    if (is_first_sighting && (!is_excused || is_breach(issuance))) {
      // Without a baseline, an issuer's later certificates go to the digest.
      const bool is_urgent = issuance.domain == "a.test" || is_breach(issuance) || !alerted_issuers_.contains(issuer);
      RC_ASSERT(count_alerts(issuance, is_urgent ? "urgent" : "true") > 0);
    }
    if (count_alerts(issuance, "urgent") > 0) alerted_issuers_.insert(issuer);
  }

  [[nodiscard]] std::int64_t get_logged_at(const Issuance& issuance) const {
    return issuance.predates_watching ? now_ - 1'000'000 : now_ + 100;
  }

  void write_log_entry(const Issuance& issuance) {
    const runtime::Record<model::LogEntry> record{
        .item = {.lease = lease_,
                 .index = next_index_++,
                 .logged_at = get_logged_at(issuance),
                 .certificate = {.tbs_sha256 = model::sha256({issuance.get_serial()}),
                                 .names = {issuance.get_name()},
                                 .issuer = "O=" + issuance.authority,
                                 .serial = issuance.get_serial(),
                                 .key_sha256 = model::sha256({issuance.key}),
                                 .not_before = get_logged_at(issuance) - 3600},
                 .match = model::Match{.own_names = {issuance.get_name()}, .items = {'.' + issuance.domain}}}};
    const auto enrich = [](const model::Lead& /*lead*/) { return std::vector<model::Job>{}; };
    std::ignore = write_entries(transaction_, member_.watchlist, {&record, 1}, {settings_, enrich});
  }

  void write_crtsh_row(const Issuance& issuance) {
    std::ignore = write_past_certificates(transaction_,
                                          {{.item = '.' + issuance.domain,
                                            .watched_names = {issuance.get_name()},
                                            .names = {issuance.get_name()},
                                            .issuer = "O=" + issuance.authority,
                                            .serial = issuance.get_serial(),
                                            .logged_at = get_logged_at(issuance),
                                            .not_before = get_logged_at(issuance) - 3600}},
                                          settings_);
  }

  void decide_at_random() {
    if (issuances_.empty()) return;
    const Issuance& issuance = issuances_.at(pick<std::size_t>(0, issuances_.size() - 1));
    const std::string status = finding_statuses.at(pick(0U, 2U));
    decide(transaction_, {find_finding_id(issuance)}, {.status = status, .by = "test"});
    if (status == "dismissed") accepted_.insert({issuance.domain + issuance.authority, issuance.key});
  }

  std::int64_t find_finding_id(const Issuance& issuance) {
    const Rows rows = transaction_.query(
        "SELECT id FROM weir.findings WHERE weir.issuance($1, $2) IN (issuance, substr(key, length('crtsh:') + 1))",
        "O=" + issuance.authority, Bytes{issuance.get_serial()});
    RC_ASSERT(rows.size() == 1U);
    return rows.front().number(0);
  }

  std::size_t count_alerts(const Issuance& issuance, const std::string& condition) {
    return transaction_.query("SELECT FROM weir.alerts WHERE finding = $1 AND " + condition, find_finding_id(issuance))
        .size();
  }

  Transaction& transaction_;
  Membership member_;
  model::Lease lease_;
  std::uint64_t next_index_ = 0;
  std::int64_t now_ = std::time(nullptr);
  model::TrustSettings settings_;
  std::vector<Issuance> issuances_;
  /// Keys, and issuers with their domains, that have ever been accepted or were in the baseline.
  std::set<std::string> accepted_;
  std::set<std::string> alerted_issuers_;
};

TEST(CertificateHistories, NoCertificateFromANeverAcceptedIssuerGoesWithoutAnAlert) {
  const test::Scratch scratch;
  test::Postgres db{scratch.path()};
  test::expect_property(100, [&] {
    db.transact([](Transaction& transaction) {
      transaction.query("SAVEPOINT empty");
      History history{transaction};
      for (int event_count = pick(5, 25); event_count > 0; --event_count) history.apply_random_event();
      transaction.query("ROLLBACK TO empty");
    });
  });
}

}  // namespace
}  // namespace weir::store
