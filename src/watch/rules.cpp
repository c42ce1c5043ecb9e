#include "weir/watch/rules.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>
#include <re2/set.h>

#include "subject.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json.hpp"
#include "weir/model/text.hpp"

namespace weir::watch {
namespace {

using model::Json;
using model::Suspect;

/// The operator wrote it for this very case.
constexpr int pattern_score = 70;

/// About a minute of all logs.
constexpr std::size_t certificates_remembered = 32'768;

/// It is cryptographic, so that no name can be made to pass for one that was cleared.
model::Hash digest_of(std::span<const std::string> names) {
  thread_local std::string joined;
  joined.clear();
  for (const std::string& name : names) joined.append(name).push_back('\n');
  return model::sha256({joined});
}

RE2::Options pattern_options() {
  RE2::Options options{RE2::Quiet};
  options.set_case_sensitive(false);
  options.set_max_mem(std::int64_t{256} << 20U);
  return options;
}

}  // namespace

std::string RuleSettings::searches() const {
  if (brands.empty() && patterns.empty()) return {};
  std::set<Json> described;
  for (const Brand& brand : brands)
    described.insert(Json::array({brand.spellings, brand.strictness, brand.exceptions}));
  return model::serialize_json(Json{{"brands", described},
                                    {"lures", std::set(lures.begin(), lures.end())},
                                    {"patterns", std::set(patterns.begin(), patterns.end())}});
}

void RuleSettings::add_searches(const std::string& stored) {
  if (stored.empty()) return;
  const Json described = model::deserialize_json(stored);
  for (const Json& brand : described.at("brands"))
    brands.push_back({.spellings = brand.at(0), .strictness = brand.at(1), .exceptions = brand.at(2)});
  for (const Json& lure : described.at("lures")) lures.push_back(lure);
  for (const Json& pattern : described.at("patterns")) patterns.push_back(pattern);
}

void add_brand_domains(RuleSettings& settings) {
  if (settings.brands.empty()) return;
  std::set<std::string> domains;
  for (const WatchItem& item : settings.domains) {
    const std::string_view domain = model::owner_domain(item.domain);
    if (!item.tree || domain != item.domain) domains.emplace(domain);
  }
  if (domains.empty()) return;
  const Watchlist empty_watchlist{{}};
  const Lookalikes detector{settings.brands, settings.lures, empty_watchlist};
  for (const std::string& domain : domains) {
    if (detector.is_brand_domain(domain)) settings.domains.push_back({.domain = domain, .tree = true});
  }
}

void validate_pattern(const std::string& pattern) {
  const RE2 compiled{pattern, pattern_options()};
  if (!compiled.ok())
    throw InvalidItem{fmt::format("this is not an RE2 expression: {}", model::printable(compiled.error(), 200))};
  if (RE2::PartialMatch("", compiled) && RE2::PartialMatch("\n-\n", compiled))
    throw InvalidItem{"this pattern would match every name"};
}

class Rules::Patterns {
 public:
  explicit Patterns(const std::vector<std::string>& patterns) : set_{pattern_options(), RE2::UNANCHORED} {
    for (const std::string& pattern : patterns) {
      set_.Add(pattern, nullptr);
      expressions_.emplace_back(pattern, pattern_options());
    }
    if (!set_.Compile()) throw InvalidItem{"the patterns are too large together; write fewer or simpler ones"};
  }

  [[nodiscard]] std::optional<Suspect> match(const std::string& name) const {
    if (!set_.Match(name, nullptr)) return std::nullopt;
    std::vector<int> matching;
    set_.Match(name, &matching);
    const RE2& expression = expressions_.at(static_cast<std::size_t>(std::ranges::min(matching)));
    // The set does not report positions.
    re2::StringPiece matched_text{name};
    expression.Match(name, 0, name.size(), RE2::UNANCHORED, &matched_text, 1);
    const std::string_view tail =
        std::string_view{name}.substr(static_cast<std::size_t>(matched_text.data() - name.data()));
    const auto label_count = static_cast<std::size_t>(std::ranges::count(tail, '.')) + (tail.starts_with('.') ? 0 : 1);
    return Suspect{.kind = "pattern",
                   .name = model::printable(name, 300),
                   .subject = make_subject(name, label_count),
                   .score = pattern_score,
                   .reasons = {fmt::format("it matches the pattern {}", model::printable(expression.pattern(), 300))}};
  }

 private:
  std::deque<RE2> expressions_;
  RE2::Set set_;
};

Rules::Rules(RuleSettings settings)
    : settings_{std::move(settings)}, watchlist_{settings_.domains}, cleared_(certificates_remembered) {
  if (!settings_.brands.empty()) lookalikes_.emplace(settings_.brands, settings_.lures, watchlist_);
  if (!settings_.patterns.empty()) patterns_ = std::make_unique<Patterns>(settings_.patterns);
}

Rules::~Rules() = default;

std::vector<Suspect> Rules::find_suspects(std::span<const std::string> names, std::vector<std::string>* notes) const {
  if (!lookalikes_ && !patterns_) return {};
  if (notes != nullptr) return examine(names, notes);
  const auto digest = std::bit_cast<std::array<std::uint64_t, 4>>(digest_of(names));
  std::atomic<std::uint64_t>& slot = cleared_[digest[0] % cleared_.size()];
  if (slot.load(std::memory_order_relaxed) == digest[1]) return {};
  std::vector<Suspect> suspects = examine(names, nullptr);
  if (suspects.empty()) slot.store(digest[1], std::memory_order_relaxed);
  return suspects;
}

std::vector<Suspect> Rules::examine(std::span<const std::string> names, std::vector<std::string>* notes) const {
  std::vector<Suspect> suspects = lookalikes_ ? lookalikes_->classify(names, notes) : std::vector<Suspect>{};
  for (const std::string& name : patterns_ ? names : names.first(0)) {
    if (auto suspect = patterns_->match(name)) suspects.push_back(std::move(*suspect));
  }
  const auto finding_of = [](const Suspect& one) { return std::tie(one.kind, one.subject); };
  std::ranges::sort(suspects, {}, [&](const Suspect& one) {
    return std::tuple_cat(finding_of(one), std::tuple{-one.score, one.name.size()}, std::tie(one.name));
  });
  std::vector<Suspect> strongest;
  for (Suspect& suspect : suspects) {
    if (!strongest.empty() && finding_of(strongest.back()) == finding_of(suspect)) {
      strongest.back().signals.merge(suspect.signals);
    } else {
      strongest.push_back(std::move(suspect));
    }
  }
  return strongest;
}

}  // namespace weir::watch
