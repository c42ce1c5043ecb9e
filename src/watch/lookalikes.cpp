#include "weir/watch/lookalikes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "brand_index.hpp"
#include "sighting.hpp"
#include "subject.hpp"
#include "weir/model/graph.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::watch {
namespace {

/// How far from where the index puts it a brand may begin or end.
constexpr std::size_t slack = 3;

std::vector<Target> targets_of(const std::vector<Brand>& brands) {
  std::vector<Target> targets;
  for (const Brand& brand : brands) {
    for (const std::string& spelling : brand.spellings) targets.emplace_back(brand, spelling);
  }
  return targets;
}

std::vector<BrandIndex::Entry> entries_of(const std::vector<Target>& targets) {
  std::vector<BrandIndex::Entry> entries(targets.size());
  std::ranges::transform(targets, entries.begin(), [](const Target& target) {
    return BrandIndex::Entry{.letters = target.letters, .anywhere = target.brand->strictness == Strictness::loose};
  });
  return entries;
}

/// How many labels two names end in alike.
std::size_t shared_labels(std::string_view name, std::string_view other) {
  const auto [mine, theirs] = std::ranges::mismatch(name.rbegin(), name.rend(), other.rbegin(), other.rend());
  const bool ends_a_label = (mine == name.rend() || *mine == '.') && (theirs == other.rend() || *theirs == '.');
  return static_cast<std::size_t>(std::count(name.rbegin(), mine, '.')) +
         (ends_a_label && mine != name.rbegin() ? 1 : 0);
}

/// Each stretch near `rough` that is within the brand's tolerance.
std::vector<Sighting> sight(const Target& target, const Letters& name, Span rough) {
  const int tolerance = tolerance_for(target.letters.size());
  thread_local std::vector<int> costs;
  std::vector<Sighting> sightings;
  for (std::size_t begin = rough.begin - std::min(rough.begin, slack);
       begin < std::min(rough.begin + slack + 1, rough.end); ++begin) {
    const bool may_begin = target.letters.size() >= distinctive_brand
                               ? begin + 1 >= rough.begin && begin <= rough.begin + 1
                               : begin == rough.begin;
    if (!may_begin && !name.may_bound(begin)) continue;
    target.likeness.costs_of_prefixes(
        name.text({begin, std::min(std::max(rough.end, begin + target.letters.size()) + slack, name.size())}),
        tolerance, costs);
    for (std::size_t size = 1; size < costs.size(); ++size) {
      const bool may_count = costs[size] <= slip_cost || target.letters.size() >= distinctive_brand ||
                             (name.may_bound(begin) && name.may_bound(begin + size));
      if (costs[size] <= tolerance && may_count)
        sightings.push_back({.span = {begin, begin + size}, .cost = costs[size]});
    }
  }
  // Beside the brand itself, one more letter may be a typo. More is another word, and less is nothing.
  const auto exact = std::ranges::find(sightings, 0, &Sighting::cost);
  if (exact == sightings.end() || (name.breaks_in(exact->span) > 0 && name.token_around(exact->span) != exact->span))
    return sightings;
  std::erase_if(sightings, [&name, itself = exact->span](const Sighting& other) {
    const bool is_one_more =
        other.span.holds(itself) && other.span.size() == itself.size() + 1 && name.token_around(itself) == other.span;
    return other.cost > 0 && other.span.overlaps(itself) && !is_one_more;
  });
  return sightings;
}

bool is_excepted(const Brand& brand, const Scene& scene, Span span) {
  return std::ranges::any_of(brand.exceptions, [&](const std::string& exception) {
    if (exception.contains('.')) return model::is_within(scene.name, exception);
    const std::string word{Letters::of_text(exception).text()};
    const std::string_view text = scene.letters.text();
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
      if (Span{at, at + word.size()}.overlaps(span)) return true;
    }
    return false;
  });
}

}  // namespace

class Lookalikes::Classifier {
 public:
  Classifier(std::vector<Brand> brands, const std::vector<std::string>& lures, const Watchlist& own)
      : brands_{std::move(brands)},
        targets_{targets_of(brands_)},
        index_{entries_of(targets_)},
        lures_{lures},
        own_{own} {}

  /// `clean` is an earlier name with nothing like a brand in it, or empty. This one takes its place if it is clean too.
  [[nodiscard]] std::optional<model::Suspect> classify(std::string_view name, std::string_view& clean,
                                                       std::vector<std::string>* notes) const {
    // A certificate's names mostly differ in their first label alone, and no brand begins in the last.
    const std::size_t known_labels = std::max<std::size_t>(shared_labels(name, clean), 1);
    if (model::is_within(clean, name.starts_with("www.") ? name.substr(4) : model::without_wildcard(name)))
      return std::nullopt;
    Letters letters = Letters::of_name(name);
    static thread_local std::vector<Lures::Found> lures;
    lures.clear();
    lures_.find(letters, lures);
    static thread_local std::vector<BrandIndex::Candidate> candidates;
    candidates.clear();
    index_.find(letters, letters.label(known_labels - 1).begin, candidates);
    std::optional<Scene> scene;
    Ruling strongest;
    model::Signals signals;
    std::size_t last_match_index = 0;
    for (const auto& [brand, rough] : candidates) {
      const Target& target = targets_[brand];
      const std::vector<Sighting> sightings = sight(target, letters, rough);
      if (sightings.empty()) continue;
      if (!scene) scene.emplace(set_scene(name, letters, lures));
      Ruling ruling = try_each(*scene, target, sightings);
      if (ruling.score == 0 && notes != nullptr)
        notes->push_back(fmt::format("it is near the brand {}, but {}", target.spelling, ruling.excuse));
      if (ruling.score == 0) continue;
      signals.merge(ruling.signals);
      last_match_index = std::max(last_match_index, ruling.span.begin);
      if (ruling.score > strongest.score) strongest = std::move(ruling);
    }
    if (!scene) clean = name;
    if (!scene && notes != nullptr)
      notes->emplace_back("no brand, or near miss of one, stands apart from the letters around it");
    if (strongest.score == 0) return std::nullopt;
    return model::Suspect{.kind = "lookalike",
                          .name = model::printable(name, 300),
                          .subject = make_subject(name, letters.dots_in({last_match_index, letters.size()}) + 1),
                          .score = strongest.score,
                          .reasons = std::move(strongest.reasons),
                          .signals = std::move(signals)};
  }

  [[nodiscard]] bool is_brand_domain(std::string_view domain) const {
    const Letters label = Letters::of_name(domain.substr(0, domain.find('.')));
    const Letters letters = Letters::of_name(domain);
    std::vector<BrandIndex::Candidate> candidates;
    index_.find(letters, label.size(), candidates);
    for (const auto& [brand, rough] : candidates) {
      for (const auto& [span, cost] : sight(targets_[brand], letters, rough)) {
        if (cost == 0 && span.end <= label.size() && letters.is_edge(span.begin) && letters.is_edge(span.end))
          return true;
      }
    }
    std::string_view clean;
    return !candidates.empty() && classify(domain, clean, nullptr).has_value();
  }

 private:
  [[nodiscard]] Scene set_scene(std::string_view name, const Letters& letters,
                                const std::vector<Lures::Found>& lures) const {
    const std::string_view domain = model::owner_domain(name);
    const std::string_view suffix = domain.substr(std::min(domain.find('.'), domain.size() - 1) + 1);
    return {.name = name,
            .letters = letters,
            .lures = lures,
            .own = own_,
            .domain = domain,
            .owned_label = letters.label(static_cast<std::size_t>(std::ranges::count(domain, '.'))),
            .suffix = suffix,
            .hosted = suffix.contains('.') && model::registered_domain(std::string{suffix})};
  }

  /// The strongest reading. If none holds up, the excuse of the closest.
  [[nodiscard]] Ruling try_each(const Scene& scene, const Target& target,
                                const std::vector<Sighting>& sightings) const {
    const Sighting& closest = *std::ranges::min_element(sightings, {}, &Sighting::cost);
    Ruling best = judge(scene, target, closest);
    for (const Sighting& sighting : sightings) {
      if (&sighting == &closest) continue;
      if (Ruling ruling = judge(scene, target, sighting); ruling.score > best.score) best = std::move(ruling);
    }
    if (own_.owns(scene.name) || own_.owns(scene.domain)) return {.excuse = "the domain is ours"};
    if (is_excepted(*target.brand, scene, closest.span)) return {.excuse = "it is one of the brand's exceptions"};
    return best;
  }

  std::vector<Brand> brands_;
  std::vector<Target> targets_;
  BrandIndex index_;
  Lures lures_;
  const Watchlist& own_;
};

Lookalikes::Lookalikes(std::vector<Brand> brands, const std::vector<std::string>& lures, const Watchlist& own)
    : classifier_{std::make_unique<Classifier>(std::move(brands), lures, own)} {}

Lookalikes::~Lookalikes() = default;

bool Lookalikes::is_brand_domain(std::string_view domain) const { return classifier_->is_brand_domain(domain); }

std::vector<model::Suspect> Lookalikes::classify(std::span<const std::string> names,
                                                 std::vector<std::string>* notes) const {
  std::vector<model::Suspect> suspects;
  std::string_view clean;
  for (const std::string& name : names) {
    if (auto suspect = classifier_->classify(name, clean, notes)) suspects.push_back(std::move(*suspect));
  }
  return suspects;
}

}  // namespace weir::watch
