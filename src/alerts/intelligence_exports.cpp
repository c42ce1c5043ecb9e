#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fmt/chrono.h>

#include "digest_set.hpp"
#include "weir/alerts/exports.hpp"
#include "weir/model/graph.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json_array_writer.hpp"
#include "weir/model/json_text.hpp"

namespace weir::alerts {
namespace {

using model::Json;
using model::OrderedJson;

/// STIX 2.1 gives the first to observables, and keeps it from other objects.
const char* const observable_namespace = "00abedb4-aa42-466c-9c01-fed23315a9b7";
const char* const weir_namespace = "5e1f0c0e-7b6d-4c56-9d1a-6f3b7e0a42c9";
const char* const tlp_amber = "marking-definition--f88d31f6-486f-44da-b317-01333bde0b82";

std::string uuid_of(const std::string& space, const std::string& name) {
  return to_string(boost::uuids::name_generator_sha1{boost::uuids::string_generator{}(space)}(name));
}

std::string text_of(const OrderedJson& finding, const char* member) {
  return finding.at(member).is_string() ? finding.at(member).get<std::string>() : "";
}

std::string identity_of(const OrderedJson& finding) { return text_of(finding, "kind") + ' ' + text_of(finding, "key"); }

std::string stix_time(const std::string& listed, int milliseconds = 0) {
  return fmt::format("{}.{:03}Z", listed.substr(0, listed.rfind('+')), milliseconds);
}

std::string last_change(const OrderedJson& finding) {
  return std::max(text_of(finding, "last_seen"), text_of(finding, "decided_at"));
}

std::string summary_of(const OrderedJson& finding) {
  return fmt::format("{}, score {}, {}: {}", text_of(finding, "kind"), model::serialize_json(finding.at("score")),
                     text_of(finding, "status"),
                     fmt::join(finding.at("reasons").get<std::vector<std::string>>(), "; "));
}

/// A finding's subject in both vocabularies. `stix` is empty where STIX has no observable for it.
struct Observable {
  std::string value;
  std::string stix;
  const char* misp = "text";
  const char* category = "Other";
};

Observable observable_of(const OrderedJson& finding) {
  const std::string subject = text_of(finding, "subject");
  const char* const network = "Network activity";
  if (const auto address = model::to_address(subject))
    return {*address, address->contains(':') ? "ipv6-addr" : "ipv4-addr", "ip-dst", network};
  if (const auto domain = model::to_domain(model::without_wildcard(subject)))
    return {*domain, "domain-name", "domain", network};
  if (text_of(finding, "key").starts_with("url ")) return {subject, "url", "url", network};
  if (text_of(finding, "key").starts_with("file ")) return {subject, "file", "sha256", "Payload delivery"};
  return {.value = subject};
}

class BundleWriter {
 public:
  BundleWriter(std::ostream& out, const Export& data) : out_{out}, data_{data} {}

  void write() {
    out_ << R"({"type":"bundle","objects":)";
    // An object may not change under one id and time, so this one has a fixed time.
    write_object({{"type", "identity"},
                  {"spec_version", "2.1"},
                  {"id", author_},
                  {"created", "2027-01-01T00:00:00.000Z"},
                  {"modified", "2027-01-01T00:00:00.000Z"},
                  {"name", "weir"},
                  {"identity_class", "system"}});
    data_.visit_findings([this](const OrderedJson& finding) { add(finding); });
    objects_.close();
    // The id depends on the content, so it comes last.
    out_ << fmt::format(R"(,"id":"bundle--{}"}})", uuid_of(weir_namespace, model::to_hex(model::view(content_hash_))))
         << '\n';
  }

 private:
  void write_object(const OrderedJson& object) {
    const std::string text = model::to_json_line(object);
    content_hash_ = model::sha256({model::view(content_hash_), text});
    objects_.write_element(text);
  }

  void add(const OrderedJson& finding) {
    const Observable seen = observable_of(finding);
    const bool is_file = seen.stix == "file";
    std::vector<std::string> about;
    if (!seen.stix.empty())
      about.push_back(add_observable(
          seen.stix, is_file ? Json{{"hashes", {{"SHA-256", seen.value}}}} : Json{{"value", seen.value}}));
    if (!about.empty() && data_.was_to_block(finding)) {
      const std::string quoted = boost::replace_all_copy(boost::replace_all_copy(seen.value, "\\", "\\\\"), "'", "\\'");
      OrderedJson indicator{
          {"name", seen.value},
          {"description", summary_of(finding)},
          {"indicator_types", {"malicious-activity"}},
          {"pattern", fmt::format("[{}:{} = '{}']", seen.stix, is_file ? "hashes.'SHA-256'" : "value", quoted)},
          {"pattern_type", "stix"},
          {"valid_from", stix_time(text_of(finding, "first_seen"))}};
      if (!data_.is_to_block(finding)) indicator["valid_until"] = stix_time(last_change(finding), 999);
      about.push_back(add_object("indicator", finding, indicator));
    }
    if (about.empty()) about.push_back(author_);
    add_object("note", finding,
               {{"abstract", text_of(finding, "subject")},
                {"content", summary_of(finding)},
                {"confidence", finding.at("score")},
                {"labels", {finding.at("kind"), finding.at("status")}},
                {"object_refs", about}});
  }

  std::string add_observable(const std::string& type, const Json& defining) {
    std::string id = type + "--" + uuid_of(observable_namespace, model::serialize_json(defining));
    if (!observables_.insert(id)) return id;
    OrderedJson object{{"type", type}, {"spec_version", "2.1"}, {"id", id}};
    object.update(OrderedJson(defining));
    write_object(object);
    return id;
  }

  std::string add_object(const std::string& type, const OrderedJson& finding, const OrderedJson& own) {
    std::string id = type + "--" + uuid_of(weir_namespace, type + ' ' + identity_of(finding));
    OrderedJson object{{"type", type},
                       {"spec_version", "2.1"},
                       {"id", id},
                       {"created_by_ref", author_},
                       {"created", stix_time(text_of(finding, "first_seen"))},
                       {"modified", stix_time(last_change(finding))},
                       {"object_marking_refs", {tlp_amber}}};
    object.update(own);
    write_object(object);
    return id;
  }

  std::ostream& out_;
  const Export& data_;
  std::string author_ = "identity--" + uuid_of(weir_namespace, "weir");
  model::JsonArrayWriter objects_{out_};
  model::Hash content_hash_{};
  DigestSet observables_;
};

}  // namespace

void write_stix(std::ostream& out, const Export& data) { BundleWriter{out, data}.write(); }

void write_misp(std::ostream& out, const Export& data) {
  const std::time_t now = std::chrono::system_clock::to_time_t(data.now);
  std::string event = model::to_json_line({{"uuid", uuid_of(data.identity, "event")},
                                           {"info", "weir findings"},
                                           {"date", fmt::format("{:%F}", fmt::gmtime(now))},
                                           {"timestamp", std::to_string(now)},
                                           {"published", false},
                                           {"distribution", "0"},
                                           {"analysis", "1"},
                                           {"threat_level_id", "4"},
                                           {"Tag", OrderedJson::array({{{"name", "tlp:amber"}}})}});
  event.pop_back();  // the closing brace
  out << R"({"Event":)" << event << R"(,"Attribute":)";

  // MISP takes a value once in an event. The findings that are to be blocked come first, so that they take precedence.
  model::JsonArrayWriter attributes{out};
  DigestSet values;
  const auto write_attribute = [&](bool only_blocked, const OrderedJson& finding) {
    const Observable observable = observable_of(finding);
    const bool is_blocked = !observable.stix.empty() && data.is_to_block(finding);
    if ((only_blocked && !is_blocked) || !values.insert(observable.value)) return;
    attributes.write_element(model::to_json_line({{"uuid", uuid_of(data.identity, "attribute " + observable.value)},
                                                  {"type", observable.misp},
                                                  {"category", observable.category},
                                                  {"value", observable.value},
                                                  {"to_ids", is_blocked},
                                                  {"comment", summary_of(finding)},
                                                  {"timestamp", std::to_string(now)},
                                                  {"first_seen", finding.at("first_seen")},
                                                  {"last_seen", finding.at("last_seen")}}));
  };
  data.visit_confirmed_findings(std::bind_front(write_attribute, true));
  data.visit_findings(std::bind_front(write_attribute, false));
  attributes.close();
  out << "}}\n";
}

}  // namespace weir::alerts
