#include "sighting.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dictionary.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/text.hpp"

namespace weir::watch {
namespace {

constexpr std::size_t longest_with_context = 3;

class Case {
 public:
  Case(const Scene& scene, const Target& target, const Sighting& sighting)
      : scene_{scene},
        name_{scene.letters},
        target_{target},
        span_{sighting.span},
        cost_{sighting.cost},
        length_{target.letters.size()},
        label_{name_.label_around(span_)} {}

  Ruling rule() {
    find_lure();
    find_embedded_domain();
    bounded_sides_ = static_cast<int>(is_boundary(span_.begin)) + static_cast<int>(is_boundary(span_.end));
    if (const char* excuse = doubt_the_shape()) return {.excuse = excuse};
    const bool needs_no_meaning = is_loose() && cost_ == 0;
    if (const char* excuse = needs_no_meaning ? nullptr : doubt_the_meaning()) return {.excuse = excuse};
    name_the_technique();
    ruling_.span = span_;
    ruling_.signals.technique_score = ruling_.score;
    add_context();
    add_keyword_signals();
    ruling_.score = std::clamp(ruling_.score, 1, 100);
    return std::move(ruling_);
  }

 private:
  [[nodiscard]] bool is_loose() const { return target_.brand->strictness == Strictness::loose; }
  [[nodiscard]] bool is_typo() const {
    return cost_ >= slip_cost && !std::ranges::equal(name_.text(span_), target_.letters, {}, glyph_of, glyph_of);
  }
  [[nodiscard]] bool has_context() const { return has_near_lure() || !embedded_.empty(); }
  [[nodiscard]] bool is_disguised() const { return name_.is_disguised(span_) && model::is_ascii(target_.spelling); }
  [[nodiscard]] bool is_whole_label() const { return span_ == scene_.owned_label; }
  [[nodiscard]] bool is_in_owned_label() const { return span_.overlaps(scene_.owned_label); }
  [[nodiscard]] bool is_cheap() const { return scene_.hosted || is_abused_suffix(scene_.suffix); }
  [[nodiscard]] bool has_near_lure() const { return lure_ != nullptr && lure_->span.overlaps(label_); }

  /// A token or a lure word begins or ends here.
  [[nodiscard]] bool is_boundary(std::size_t position) const {
    return name_.is_edge(position) || std::ranges::any_of(scene_.lures, [&](const Lures::Found& lure) {
             return (lure.span.begin == position || lure.span.end == position) && stands_out(lure.span) &&
                    (length_ >= medium_brand || !lure.word->empty() ||
                     (has_context() && length_ > longest_with_context));
           });
  }

  /// Short lures turn up inside other words, so they must lie between edges and the brand.
  [[nodiscard]] bool stands_out(Span lure) const {
    if (lure.overlaps(span_)) return false;
    const int sides = static_cast<int>(name_.is_edge(lure.begin) || lure.begin == span_.end) +
                      static_cast<int>(name_.is_edge(lure.end) || lure.end == span_.begin);
    return sides >= (lure.size() >= medium_brand ? 1 : 2);
  }

  [[nodiscard]] const char* doubt_the_shape() const {
    if (span_.begin >= scene_.owned_label.end) return "it is in the public suffix";
    if (is_loose() && cost_ == 0 && name_.breaks_in(span_) == 0) return nullptr;
    if (name_.breaks_in(span_) > 0 && (bounded_sides_ < 2 || length_ < medium_brand))
      return "it runs across separators by chance";
    if (name_.dots_in(span_) > 0 && is_typo() && length_ < distinctive_brand) return "it is both split and misspelt";
    if (span_.end > scene_.owned_label.end && (is_typo() || !name_.is_edge(span_.end)))
      return "it runs into the public suffix";
    const int sides_needed = [&] {
      if (length_ >= distinctive_brand)
        return static_cast<int>(cost_ > slip_cost + 1) + static_cast<int>(cost_ >= 2 * edit_cost);
      return length_ < medium_brand || cost_ > slip_cost ? 2 : 1;
    }();
    return bounded_sides_ < sides_needed ? "it is only a part of a longer word" : nullptr;
  }

  [[nodiscard]] const char* doubt_the_meaning() const {
    const std::string_view seen = name_.text(span_);
    if (cost_ > 0 && !is_disguised() && is_english()) return "it is ordinary English";
    if (!has_near_lure() && !alias_provider_of(scene_.name).empty())
      return "its network names aliases after its customers";
    if (cost_ > 0 && std::ranges::count_if(seen, is_digit) * 2 > std::ssize(seen)) return "it is mostly digits";
    if (is_part_of_a_word()) return "it is a part of an ordinary word";
    if (has_context()) return nullptr;
    if (is_typo() && target_.brand->strictness == Strictness::strict)
      return "the brand is strict, and there is no lure word";
    if (is_typo()) return doubt_the_typo();
    if (cost_ > 0 && length_ < medium_brand && !is_in_owned_label())
      return "a short brand is only hinted at, in a subdomain";
    const bool imitates = (is_disguised() || cost_ > 0) && bounded_sides_ == 2 && length_ > longest_with_context;
    return !target_.needs_context || imitates || has_weak_context()
               ? nullptr
               : "the brand is short, a word or strict, and there is no lure word beside it";
  }

  [[nodiscard]] bool has_weak_context() const {
    if (bounded_sides_ < 2) return false;
    if (lure_ != nullptr && lure_->span.overlaps(scene_.owned_label)) return true;
    const bool is_rare = target_.brand->strictness == Strictness::normal && length_ > longest_with_context &&
                         !is_common_word(target_.letters);
    return is_rare ? is_whole_label() || is_cheap() : is_whole_label() && is_cheap();
  }

  /// Two words that spell a near miss may be chance, unless the miss is too near or has company.
  [[nodiscard]] bool is_english() const {
    const std::string_view seen = name_.text(span_);
    if (is_word(seen)) return true;
    if (bounded_sides_ < 2) return !has_context() && reads_as_words(name_.text(name_.token_around(span_)));
    return cost_ > (has_context() || is_cheap() ? edit_cost : slip_cost) && reads_as_words(seen);
  }

  /// For one that has no context.
  [[nodiscard]] const char* doubt_the_typo() const {
    // Names that share a word with the brand come this near, and those who imitate it keep its first letter.
    if (cost_ > edit_cost + glyph_cost && glyph_of(name_.text(span_).front()) != glyph_of(target_.letters.front()))
      return "it begins differently, and is too far from the brand";
    if (length_ >= distinctive_brand)
      return 4 * cost_ > 5 * static_cast<int>(length_) ? "it is too far from the brand" : nullptr;
    if (length_ < medium_brand || (target_.needs_context && !is_cheap()))
      return "the brand is short or a common word, and there is no lure word";
    if (!is_in_owned_label() && cost_ > slip_cost) return "a typo in a subdomain is weak without a lure word";
    const int allowed = length_ == medium_brand && !is_whole_label() ? slip_cost + 1 : edit_cost + glyph_cost;
    return cost_ > allowed + (is_cheap() ? 2 : 0) ? "it is too far from the brand to count without a lure word"
                                                  : nullptr;
  }

  [[nodiscard]] bool is_part_of_a_word() const {
    const Span token = name_.token_around(span_);
    constexpr std::size_t reach = 6;
    for (std::size_t begin = span_.begin - std::min(reach, span_.begin - token.begin); begin <= span_.begin; ++begin) {
      for (std::size_t end = span_.end; end <= std::min(token.end, span_.end + reach); ++end) {
        const Span word{begin, end};
        // A plural is still the brand.
        const bool is_longer = word.size() > span_.size() + 1 || (word != span_ && (begin < span_.begin || cost_ > 0));
        if (is_longer && is_word(name_.text(word))) return true;
      }
    }
    return false;
  }

  /// As a label of its own, "www" is no lure.
  [[nodiscard]] bool is_effective_lure(const Lures::Found& lure) const {
    return !lure.word->empty() && (*lure.word != "www" || lure.span.overlaps(label_)) && stands_out(lure.span);
  }

  void find_lure() {
    const auto rank = [&](const Lures::Found& lure) { return std::pair{lure.span.overlaps(label_), lure.span.size()}; };
    for (const Lures::Found& lure : scene_.lures) {
      if (is_effective_lure(lure) && (lure_ == nullptr || rank(lure) > rank(*lure_))) lure_ = &lure;
    }
  }

  /// Such as example.com.evil.test, example-com.test or examplecom.test.
  void find_embedded_domain() {
    if (cost_ > 0) return;
    for (const Span first : {span_, name_.token_around(span_), label_}) {
      std::string domain{name_.text(first)};
      Span token = first;
      for (int more = 0; more < 2 && token.end < scene_.owned_label.end; ++more) {
        token = {token.end, name_.token_around({token.end, token.end + 1}).end};
        if (scene_.own.has_any_within(domain.append(".").append(name_.text(token)))) embedded_ = domain;
      }
    }
  }

  template <class... Arguments>
  void add(int points, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
    ruling_.score += points;
    ruling_.reasons.push_back(
        fmt::format("{} ({:+})", fmt::format(reason, std::forward<Arguments>(arguments)...), points));
  }

  void name_the_technique() {
    const std::string& brand = target_.spelling;
    const std::string seen = model::printable(name_.text(span_));
    const bool whole = bounded_sides_ == 2;
    if (!embedded_.empty()) return add(85, "it embeds our domain {}", embedded_);
    if (is_disguised()) {
      return add(is_typo() || !whole ? 65 : 85, "it is displayed as {}, with letters that only look like those of {}",
                 model::printable(model::to_unicode_name(scene_.name)), brand);
    }
    if (is_typo()) {
      const bool unmistakable =
          length_ >= distinctive_brand && bounded_sides_ == 2 && 6 * cost_ <= 5 * static_cast<int>(length_);
      const int if_mistakable = cost_ > edit_cost + glyph_cost ? 45 : 55;
      return add(unmistakable ? 70 : if_mistakable, "{} is a misspelling of {}", seen, brand);
    }
    if (cost_ > 0)
      return add(whole && length_ >= medium_brand ? 75 : 55, "{} imitates {} with characters that look alike", seen,
                 brand);
    name_the_place();
  }

  /// For a brand that is spelt as it is.
  void name_the_place() {
    const std::string& brand = target_.spelling;
    const bool whole = bounded_sides_ == 2;
    // What may be chance, or an honest use of a word, does not alert by itself.
    const int doubt = length_ < medium_brand || target_.is_word ? 10 : 0;
    if (name_.dots_in(span_) > 0) return add(70 - doubt, "{} is split across labels", brand);
    if (is_whole_label()) {
      return add(target_.needs_context ? 45 : 70, "it is {}{} under the suffix {}, and is not ours", brand,
                 name_.breaks_in(span_) > 0 ? " with a hyphen," : "", scene_.suffix);
    }
    if (whole || length_ >= distinctive_brand)
      return add(is_in_owned_label() ? 55 - doubt : 45, "it has {} in {}", brand,
                 is_in_owned_label() ? "its domain" : "a subdomain");
    add(45 - doubt, "it has {} within a longer word", brand);
  }

  void add_context() {
    if (lure_ != nullptr) add(has_near_lure() ? 25 : 15, "it has the lure word {}", *lure_->word);
    if (const std::string_view provider = alias_provider_of(scene_.name); !provider.empty()) {
      add(-40, "{} names its aliases after its customers", provider);
    } else if (scene_.hosted) {
      add(10, "anyone can get a name under {}", scene_.suffix);
    } else if (is_cheap()) {
      add(10, "the suffix {} is often abused", scene_.suffix);
    }
  }

  void add_keyword_signals() {
    for (const Lures::Found& lure : scene_.lures) {
      if (!is_effective_lure(lure)) continue;
      ruling_.signals.kinds.emplace(lure.span.overlaps(label_) ? "a lure word beside the brand"
                                                               : "a lure word in another label");
    }
  }

  const Scene& scene_;
  const Letters& name_;
  const Target& target_;
  Span span_;
  int cost_;
  std::size_t length_;
  Span label_;
  int bounded_sides_ = 0;
  const Lures::Found* lure_ = nullptr;
  std::string embedded_;
  Ruling ruling_;
};

}  // namespace

Target::Target(const Brand& of_brand, const std::string& written)
    : brand{&of_brand},
      spelling{written},
      letters{Letters::of_text(written).text()},
      likeness{letters},
      is_word{watch::is_word(letters)},
      needs_context{of_brand.strictness == Strictness::strict ||
                    (of_brand.strictness == Strictness::normal &&
                     (letters.size() <= longest_with_context || is_common_word(letters) ||
                      (is_word && letters.size() <= medium_brand)))} {}

Ruling judge(const Scene& scene, const Target& target, const Sighting& sighting) {
  return Case{scene, target, sighting}.rule();
}

}  // namespace weir::watch
