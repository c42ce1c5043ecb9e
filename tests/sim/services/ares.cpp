#include "sim/services/ares.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

using net::Response;
using nlohmann::json;

constexpr const char* founded = "2015-03-02";
constexpr std::int64_t most_matches = 1000;
constexpr std::size_t most_icos = 100;

Response bad_input(const char* detail) {
  return json_reply(json{{"kod", "CHYBA_VSTUPU"}, {"popis", "Chybný vstup."}, {"subKod", detail}}, 400);
}

Response not_found() {
  return json_reply(json{{"kod", "NENALEZENO"}, {"popis", "Nenalezeno."}, {"subKod", "VYSTUP_SUBJEKT_NENALEZEN"}}, 404);
}

bool is_ico(const std::string& text) { return text.size() == 8 && model::parse_unsigned(text); }

bool is_source(const std::string& name) {
  static const std::set<std::string> sources{"vr", "res", "ros", "rzp", "nrpzs", "rcns", "rpsh", "rs", "szr"};
  return sources.contains(name);
}

bool has_prefixes(const std::string& name, const std::string& wanted) {
  const auto words = split(model::to_lower_ascii(name), " ,.-");
  return std::ranges::all_of(split(model::to_lower_ascii(wanted), " ,.-"), [&](const std::string& prefix) {
    return std::ranges::any_of(words, [&](const std::string& word) { return word.starts_with(prefix); });
  });
}

template <class Value>
void revise(std::vector<CompanyFile::Entry<Value>>& history, std::vector<Value> current, const std::string& date) {
  for (auto& entry : history) {
    if (entry.deleted.empty() && std::erase(current, entry.value) == 0) entry.deleted = date;
  }
  for (Value& value : current) history.push_back({.value = std::move(value), .entered = date});
}

void revise(CompanyFile& file, Company company) {
  const std::string date = file.names.empty() ? founded : format_time(today(), "%F");
  revise(file.names, {company.name}, date);
  revise(file.seats, {company.seat}, date);
  revise(file.directors, company.directors, date);
  revise(file.owners, split(company.owner_ico, ""), date);
  file.company = std::move(company);
}

std::string update_date(const Call& call) {
  return format_time(today() - std::chrono::days{365 - call.number % 365}, "%F");
}

json address(const std::string& seat) { return {{"kodStatu", "CZ"}, {"textovaAdresa", seat}}; }

json subject(const Call& call, const Company& company) {
  return {{"ico", company.ico},
          {"icoId", company.ico},
          {"obchodniJmeno", company.name},
          {"sidlo", address(company.seat)},
          {"pravniForma", "112"},
          {"dic", "CZ" + company.ico},
          {"datumVzniku", founded},
          {"datumAktualizace", update_date(call)},
          {"czNace", json::array({"62"})},
          {"primarniZdroj", "ros"},
          {"seznamRegistraci",
           {{"stavZdrojeVr", "AKTIVNI"},
            {"stavZdrojeRes", "AKTIVNI"},
            {"stavZdrojeRos", "AKTIVNI"},
            {"stavZdrojeIr", company.insolvent ? "AKTIVNI" : "NEEXISTUJICI"}}}};
}

template <class Entry>
json dated(const Entry& entry, json fields) {
  fields["datumZapisu"] = entry.entered;
  if (!entry.deleted.empty()) fields["datumVymazu"] = entry.deleted;
  return fields;
}

json director(const CompanyFile::Entry<Person>& entry) {
  json office{{"nazev", "jednatel"}, {"vznikFunkce", entry.entered}};
  if (!entry.deleted.empty()) office["zanikFunkce"] = entry.deleted;
  json person{{"jmeno", entry.value.first_name}, {"prijmeni", entry.value.last_name}, {"adresa", address("Domácí 2")}};
  if (!entry.value.born.empty()) person["datumNarozeni"] = entry.value.born;
  return dated(entry,
               {{"typAngazma", "STATUTARNI_ORGAN_CLEN"}, {"clenstvi", {{"funkce", office}}}, {"fyzickaOsoba", person}});
}

json partner(const CompanyFile::Entry<std::string>& entry, const std::string& name) {
  const json share = dated(entry, {{"vklad", {{"typObnos", "KORUNY"}, {"hodnota", "1000;00"}}},
                                   {"velikostPodilu", {{"typObnos", "PROCENTA"}, {"hodnota", "100"}}}});
  const json owner = dated(entry, {{"typAngazma", "SPOLECNIK_OSOBA"},
                                   {"clenstvi", json::object()},
                                   {"pravnickaOsoba", {{"ico", entry.value}, {"obchodniJmeno", name}}}});
  return dated(entry, {{"podil", json::array({share})}, {"osoba", owner}});
}

json since_founding(json fields) {
  fields["datumZapisu"] = founded;
  return json::array({fields});
}

json record(const Call& call, const CompanyFile& file, const json& partners) {
  json fields{{"rejstrik", "OR"},
              {"primarniZaznam", true},
              {"stavSubjektu", "AKTIVNI"},
              {"datumZapisu", founded},
              {"datumAktualizace", update_date(call)},
              {"ico", since_founding({{"hodnota", file.company.ico}})},
              {"pravniForma", since_founding({{"hodnota", "112"}})}};
  for (const auto& name : file.names) fields["obchodniJmeno"].push_back(dated(name, {{"hodnota", name.value}}));
  for (const auto& seat : file.seats)
    fields["adresy"].push_back(dated(seat, {{"typAdresy", "SIDLO"}, {"adresa", address(seat.value)}}));
  json members;
  for (const auto& entry : file.directors) members.push_back(director(entry));
  if (!members.empty())
    fields["statutarniOrgany"] = since_founding({{"typOrganu", "STATUTARNI_ORGAN"}, {"clenoveOrganu", members}});
  if (!partners.empty()) fields["spolecnici"] = since_founding({{"typOrganu", "SPOLECNIK"}, {"spolecnik", partners}});
  return fields;
}

json heading(std::size_t number, const std::string& source, const std::string& date, std::size_t changes) {
  return {{"cisloDavky", number}, {"datovyZdroj", source}, {"datumUvolneniDavky", date}, {"pocetZmen", changes}};
}

std::string invented_name(const std::string& ico) { return "Firma " + ico + " s.r.o."; }

}  // namespace

void Ares::put(Company company) {
  const auto held = lock();
  CompanyFile& file = files_[company.ico];
  revise(file, std::move(company));
}

void Ares::remove(const std::string& ico) {
  const auto held = lock();
  files_.erase(ico);
  removed_.insert(ico);
}

void Ares::publish_changes(std::vector<std::string> icos) {
  const auto held = lock();
  batches_.push_back({.date = format_time(today(), "%F"), .icos = std::move(icos)});
}

void Ares::set_invent(bool invent) {
  const auto held = lock();
  invent_ = invent;
}

std::optional<CompanyFile> Ares::find(const std::string& ico) const {
  if (files_.contains(ico)) return files_.at(ico);
  if (!invent_ || removed_.contains(ico)) return std::nullopt;
  CompanyFile file;
  revise(file, {.ico = ico, .name = invented_name(ico), .directors = {{"Director", "N" + ico, "1970-01-01"}}});
  return file;
}

/// The ministry does not say what a block looks like.
Response Ares::too_fast() const { return html_page(429, "Too Many Requests"); }

Response Ares::answer(const Call& call) const try {
  if (call.is("POST", "/ekonomicke-subjekty/vyhledat")) return search(call);
  if (call.is("POST", "/ekonomicke-subjekty-notifikace/vyhledat")) return list_batches(call);
  if (const auto ico = call.below("/ekonomicke-subjekty/")) return look_up(call, std::string{*ico}, false);
  if (const auto ico = call.below("/ekonomicke-subjekty-vr/")) return look_up(call, std::string{*ico}, true);
  if (const auto rest = call.below("/ekonomicke-subjekty-notifikace/datovy-zdroj/")) return batch(*rest);
  return json_reply(json{{"status", 404}, {"error", "Not Found"}, {"path", call.request.path}}, 404);
} catch (const json::exception&) {
  return bad_input("VSTUP_NEVALIDNI_FORMAT_ATRIBUTU");
}

Response Ares::look_up(const Call& call, const std::string& ico, bool history) const {
  if (!is_ico(ico)) return bad_input("VSTUP_NEVALIDNI_FORMAT_ICO");
  const auto file = find(ico);
  if (!file) return not_found();
  if (!history) return json_reply(subject(call, file->company));
  json partners;
  for (const auto& entry : file->owners) {
    const auto owner = find(entry.value);
    partners.push_back(partner(entry, owner ? owner->company.name : invented_name(entry.value)));
  }
  return json_reply(json{{"icoId", ico}, {"zaznamy", json::array({record(call, *file, partners)})}});
}

Response Ares::search(const Call& call) const {
  const json filter = model::deserialize_json(call.request.body);
  const std::string name = filter.value("obchodniJmeno", "");
  auto icos = filter.value("ico", std::set<std::string>{});
  const auto start = filter.value("start", std::int64_t{0});
  const auto size = filter.value("pocet", std::int64_t{20});
  if (start < 0 || size < 0) return bad_input("VSTUP_NEVALIDNI_FORMAT_ATRIBUTU");
  if (icos.empty() && model::trim(name).empty()) return bad_input("VSTUP_PRAZDNY");
  if (icos.size() > most_icos) return bad_input("VSTUP_PRILIS_MNOHO_HODNOT");
  if (!std::ranges::all_of(icos, is_ico)) return bad_input("VSTUP_NEVALIDNI_FORMAT_ICO");
  if (icos.empty()) {
    for (const auto& [ico, file] : files_) icos.insert(ico);
  }
  json page = json::array();
  std::int64_t total = 0;
  for (const std::string& ico : icos) {
    const auto file = find(ico);
    if (!file || !has_prefixes(file->company.name, name)) continue;
    if (total >= start && total - start < size) page.push_back(subject(call, file->company));
    if (++total > most_matches) return bad_input("VYSTUP_PRILIS_MNOHO_VYSLEDKU");
  }
  return json_reply(json{{"pocetCelkem", total}, {"ekonomickeSubjekty", page}});
}

Response Ares::list_batches(const Call& call) const {
  const std::string source = model::deserialize_json(call.request.body).value("datovyZdroj", "");
  if (!is_source(source)) return bad_input("VSTUP_NEVALIDNI_FORMAT_ATRIBUTU");
  json list = json::array();
  for (const Batch& each : batches_) list.push_back(heading(list.size() + 1, source, each.date, each.icos.size()));
  return json_reply(json{{"notifikacniDavky", list}});
}

Response Ares::batch(std::string_view rest) const {
  const std::string source{model::take_until(rest, '/')};
  const bool numbered = model::take_until(rest, '/') == "cislo-davky";
  const auto number = model::parse_unsigned(rest);
  if (!is_source(source) || !numbered || !number) return bad_input("VSTUP_NEVALIDNI_FORMAT_ATRIBUTU");
  if (*number == 0 || *number > batches_.size()) return not_found();
  const Batch& found = batches_[*number - 1];
  json changes = json::array();
  for (const std::string& ico : found.icos)
    changes.push_back({{"typZmeny", find(ico) ? "UPD" : "DEL"}, {"icoId", ico}});
  json fields = heading(*number, source, found.date, found.icos.size());
  fields["seznamNotifikaci"] = changes;
  return json_reply(fields);
}

}  // namespace weir::sim
