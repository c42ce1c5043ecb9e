#include "context.hpp"

#include <algorithm>
#include <array>

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::watch {
namespace {

constexpr std::string_view english_lures =
    "access account accounts activate activation airdrop alert alerts appeal auth authenticate authentication "
    "authorization authorize "
    "bank banking billing blocked bonus cancel claim confirm confirmation customer customers delivery disabled dispute "
    "drop free gift gifts "
    "giveaway help helpdesk identity invoice locked login logon official online parcel password pay payment payments "
    "portal prize promo recover recovery redeem refund renew reset restore reward rewards secure security signin "
    "signon signup sso "
    "support suspended tracking unlock update upgrade validate validation verification verified verify wallet webscr "
    "www";
constexpr std::string_view czech_lures =
    "aktivace aktualizace autorizace balik banka bankid bankovnictvi bezpecnost blokace clo doruceni dotace faktura "
    "heslo "
    "identita klic klient "
    "moje obnova obnoveni odblokovani odmena overeni overit platba platby podpora potvrzeni preplatek prihlaseni "
    "prihlasit "
    "ucet uctu vraceni vyhra zabezpeceni zasilka";

constexpr std::string_view fillers = "app apps com get info net new shop store team the web";
/// These count only at the end of a token.
constexpr std::array<std::string_view, 7> tails{"id", "cz", "sk", "eu", "uk", "us", "de"};

constexpr std::size_t shortest_lure = 3;

std::size_t start_of(std::string_view letters) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < shortest_lure; ++i)
    start = start << 5U | (static_cast<std::size_t>(glyph_of(letters[i])) & 31U);
  return start;
}

}  // namespace

Lures::Lures(const std::vector<std::string>& more) {
  const auto add = [&](std::string_view word, bool is_filler) {
    std::string glyphs{Letters::of_text(word).text()};
    std::ranges::transform(glyphs, glyphs.begin(), glyph_of);
    starts_.set(start_of(glyphs));
    by_start_[start_of(glyphs)].push_back({.word = std::string{is_filler ? "" : word}, .glyphs = glyphs});
  };
  for (std::string_view words : {english_lures, czech_lures, fillers}) {
    for (const bool are_fillers = words == fillers; !words.empty();) add(model::take_until(words, ' '), are_fillers);
  }
  for (const std::string& word : more) add(word, false);
}

void Lures::find(Letters& name, std::vector<Found>& found) const {
  static const std::string no_word;
  for (std::size_t end = 4; end <= name.size(); ++end) {
    const Span tail{end - 2, end};
    if (!name.is_edge(end) || name.is_edge(tail.begin) || !std::ranges::contains(tails, name.text(tail))) continue;
    found.push_back({.span = tail, .word = &no_word});
    name.note_lure(tail);
  }
  for (std::size_t begin = 0; begin + shortest_lure <= name.size(); ++begin) {
    const std::string_view rest = name.text().substr(begin);
    if (!starts_[start_of(rest)]) continue;
    for (const Lure& lure : by_start_.at(start_of(rest))) {
      const Span span{begin, begin + lure.glyphs.size()};
      if (!std::ranges::equal(rest.substr(0, span.size()), lure.glyphs, {}, glyph_of)) continue;
      if (name.breaks_in(span) > 0 && (name.dots_in(span) > 0 || name.token_around(span) != span)) continue;
      found.push_back({.span = span, .word = &lure.word});
      name.note_lure(span);
    }
  }
}

bool is_abused_suffix(std::string_view suffix) {
  constexpr std::array abused{"bond", "buzz", "cf",    "cfd",   "click",   "cyou",   "fun", "ga",      "gq",   "icu",
                              "link", "live", "lol",   "ml",    "monster", "online", "pw",  "quest",   "rest", "sbs",
                              "shop", "site", "space", "store", "tk",      "top",    "vip", "website", "xin",  "xyz"};
  return std::ranges::contains(abused, suffix);
}

std::string_view alias_provider_of(std::string_view name) {
  constexpr std::array providers{"a-msedge.net",
                                 "b-msedge.net",
                                 "s-msedge.net",
                                 "aaplimg.com",
                                 "akadns.net",
                                 "akamai.net",
                                 "akamaiedge.net",
                                 "akamaihd.net",
                                 "akamaized.net",
                                 "cas.ms",
                                 "cdn.cloudflare.net",
                                 "cdngc.net",
                                 "edgecastcdn.net",
                                 "edgekey.net",
                                 "edgesuite.net",
                                 "fastly.net",
                                 "footprint.net",
                                 "llnwd.net",
                                 "mcas.ms",
                                 "myshn.net",
                                 "nsatc.net",
                                 "omtrdc.net",
                                 "protection.outlook.com"};
  const auto* found =
      std::ranges::find_if(providers, [&](const char* provider) { return model::is_within(name, provider); });
  return found == providers.end() ? "" : *found;
}

}  // namespace weir::watch
