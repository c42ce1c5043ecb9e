#include "companies.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::sources::ares {
namespace {

struct Role {
  const char* name;
  const char* relation;
};

constexpr Role director{"director", "director_of"};
constexpr Role board_member{"board member", "board_member_of"};
constexpr Role owner{"owner", "owner_of"};

std::string status_of(Field subject) {
  if (subject["datumZaniku"]) return "dissolved as of " + subject["datumZaniku"].text();
  return model::fold(subject["obchodniJmeno"].text()).contains("v likvidaci") ? "in liquidation" : "active";
}

bool is_sole_trader(Field subject) {
  const std::string form = subject["pravniForma"].text();
  return form.starts_with("10") || form == "424" || form == "425";
}

/// The register keeps every version of an entry. A correction deletes one and adds another for the same person.
std::vector<Field> present(Field versions) {
  std::vector<Field> kept = versions.items();
  std::erase_if(kept, [](Field version) { return static_cast<bool>(version["datumVymazu"]); });
  return kept;
}

bool has_left(Field member) {
  const Field term = member["clenstvi"];
  // A chair can step down and stay on the board, so the function counts only where there is no membership.
  return static_cast<bool>(term["clenstvi"] ? term["clenstvi"]["zanikClenstvi"] : term["funkce"]["zanikFunkce"]);
}

/// A name alone identifies nobody, so without a birth date or a number the key holds for this company only.
std::optional<std::pair<Node, std::string>> identify(Field member, const std::string& company_id) {
  const Field person = member["fyzickaOsoba"];
  const Field firm = member["pravnickaOsoba"];
  const std::string name = firm ? firm["obchodniJmeno"].text()
                                : std::string{model::trim(person["jmeno"].text() + ' ' + person["prijmeni"].text())};
  if (const auto id = model::to_company_id(firm["ico"].text())) return std::pair{Node{"company", *id}, name};
  if (name.empty()) return std::nullopt;
  const std::string born = firm ? "" : person["datumNarozeni"].text();
  const std::string key = fmt::format("{} ({})", model::fold(name), born.empty() ? "at " + company_id : born);
  return std::pair{Node{firm ? "company" : "person", key}, name};
}

/// A subject that is in no public register may have its seat only in another register's data.
std::string read_seat(Field subject) {
  std::string seat = subject["sidlo"]["textovaAdresa"].text();
  for (const Field source : subject["dalsiUdaje"].items()) {
    for (const Field record : source["sidlo"].items()) {
      if (seat.empty() && record["primarniZaznam"].json() != false) seat = record["sidlo"]["textovaAdresa"].text();
    }
  }
  return seat;
}

}  // namespace

OrderedJson Company::summary() const {
  return {{"ico", node.key},
          {"name", name},
          {"seat", model::or_null(seat)},
          {"status", status},
          {"insolvency_record", insolvency_record ? OrderedJson(*insolvency_record) : OrderedJson{}}};
}

std::optional<Company> read_company(Field subject, model::Graph& graph, Homes homes) {
  const std::string id = model::to_company_id(subject["ico"].text()).value_or(subject["icoId"].text());
  const Field registers = subject["seznamRegistraci"];
  Company company{.node = {"company", id},
                  .name = subject["obchodniJmeno"].text(),
                  .seat = read_seat(subject),
                  .status = status_of(subject),
                  .in_public_register = registers["stavZdrojeVr"].text() != "NEEXISTUJICI"};
  if (id.empty() || company.name.empty()) return std::nullopt;
  if (homes == Homes::left_out && is_sole_trader(subject)) company.seat.clear();
  if (registers["stavZdrojeIr"]) company.insolvency_record = registers["stavZdrojeIr"].text() == "AKTIVNI";
  OrderedJson attributes = company.summary();
  attributes.erase("ico");
  attributes["legal_form"] = model::or_null(subject["pravniForma"].text());
  attributes["founded"] = model::or_null(subject["datumVzniku"].text());
  graph.add(company.node, model::serialize_json(attributes));
  if (!company.seat.empty()) graph.link(company.node, "seated_at", {"address", company.seat});
  return company;
}

Observation read_register(const std::string& company_id, Field answer) {
  const std::vector<Field> entries = answer["zaznamy"].items();
  require(!entries.empty() && entries.front().json().is_object(), "entry in zaznamy");
  const auto primary =
      std::ranges::find_if(entries, [](Field entry) { return entry["primarniZaznam"].json() == true; });
  const Field entry = primary == entries.end() ? entries.front() : *primary;

  // The body has home addresses.
  Observation seen{.keep_body = false};
  OrderedJson members = OrderedJson::array();
  const auto add = [&](Field member, Role role) {
    const auto identity = identify(member, company_id);
    if (!identity || has_left(member)) return;
    const auto& [node, name] = *identity;
    seen.graph.add(node, model::serialize_json(OrderedJson{{"name", name}}));
    seen.facts.push_back(
        {company_id, role.name, node.key, name, seen.graph.link(node, role.relation, {"company", company_id})});
    members.push_back({{"role", role.name}, {"name", name}, {"key", node.key}});
  };
  for (const auto& [bodies, role] :
       {std::pair{"statutarniOrgany", director}, {"ostatniOrgany", board_member}, {"akcionari", owner}}) {
    for (const Field body : present(entry[bodies])) {
      for (const Field member : present(body["clenoveOrganu"])) add(member, role);
    }
  }
  for (const Field body : present(entry["spolecnici"])) {
    for (const Field partner : present(body["spolecnik"])) add(partner["osoba"], owner);
    for (const Field share : present(body["spolecnyPodil"])) {
      for (const Field holder : present(share["podilnik"])) add(holder, owner);
    }
  }
  // Every company has a history of directors, so a response without one has been cut.
  seen.coverage = entry["statutarniOrgany"].items().empty() ? Coverage::cut : Coverage::complete;
  seen.summary = model::serialize_json(OrderedJson{{"ico", company_id}, {"members", members}});
  return seen;
}

int score_company_change(const model::Change& change) {
  const bool is_role = change.what == director.name || change.what == board_member.name || change.what == owner.name;
  // A member is known by a key, so another name for one is a respelling. Any other fact was merely not stated before.
  if (is_role == (change.before && change.after)) return 0;
  if (!is_role && model::fold(change.before.value_or("")) == model::fold(change.after.value_or(""))) return 0;
  if (change.what == "insolvency record") return change.after == "yes" ? 90 : 30;
  static const std::map<std::string, int> scores{{"status", 85}, {owner.name, 75}, {director.name, 70},
                                                 {"name", 60},   {"seat", 50},     {board_member.name, 40}};
  return scores.at(change.what);
}

}  // namespace weir::sources::ares
