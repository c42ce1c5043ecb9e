#include "weir/sources/ct/log_list.hpp"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "weir/model/identifiers.hpp"
#include "weir/model/json.hpp"
#include "weir/model/text.hpp"
#include "weir/net/url.hpp"
#include "weir/sources/ct/head_signature.hpp"

namespace weir::sources::ct {
namespace {

using model::Malformed;
using nlohmann::json;

/// An absent, null or wrongly typed member is an empty list.
const json& list_in(const json& object, const char* key) {
  static const json none = json::array();
  const auto found = object.find(key);
  return found != object.end() && found->is_array() ? *found : none;
}

std::string text_in(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

json parse_document(std::string_view text) try { return model::parse_json(text); } catch (const Malformed& error) {
  throw Malformed{std::string{"the log list is not valid JSON: "} + error.what()};
}

bool is_followed(const json& log) {
  const auto state = log.find("state");
  if (state == log.end() || state->empty()) return text_in(log, "log_type") != "test";
  return state->contains("qualified") || state->contains("usable") || state->contains("readonly");
}

bool has_retired(const json& log) {
  const auto state = log.find("state");
  return state != log.end() && (state->contains("retired") || state->contains("rejected"));
}

std::string without_scheme(const std::string& text) {
  const net::Url url = net::Url::parse(text);
  const std::string name = url.host_header + url.target;
  return name.substr(0, name.find_last_not_of('/') + 1);
}

model::LogInfo parse_log(const json& entry, model::LogProtocol protocol) {
  const bool tiled = protocol == model::LogProtocol::tiled;
  model::LogInfo log{.protocol = protocol,
                     .url = text_in(entry, tiled ? "monitoring_url" : "url"),
                     .key = model::from_base64(text_in(entry, "key")),
                     .description = model::printable(text_in(entry, "description"), 200)};
  if (entry.contains("temporal_interval"))
    log.expires_at = model::parse_time(text_in(entry["temporal_interval"], "end_exclusive"));
  log.name = without_scheme(log.url);
  if (!log.url.ends_with('/')) log.url += '/';
  if (tiled) log.origin = without_scheme(text_in(entry, "submission_url"));
  const HeadVerifier usable{log.key};
  log.id = model::to_base64(model::view(model::sha256({log.key})));
  if (log.id != text_in(entry, "log_id")) throw Malformed{"its log_id is not the hash of its key"};
  return log;
}

}  // namespace

LogList parse_log_list(std::string_view text) {
  const json document = parse_document(text);
  LogList list;
  std::set<std::string> ids;
  const auto add = [&](const json& entry, model::LogProtocol protocol) {
    const bool is_retired = has_retired(entry);
    try {
      if (!is_retired && !is_followed(entry)) return;
      model::LogInfo log = parse_log(entry, protocol);
      if (is_retired) {
        list.retired_logs.push_back(std::move(log));
      } else if (ids.insert(log.id).second) {
        list.logs.push_back(std::move(log));
      }
    } catch (const std::runtime_error& error) {
      if (is_retired) return;
      const std::string name = text_in(entry, "description") + ' ' + text_in(entry, "log_id");
      list.problems.push_back(model::printable(model::trim(name), 200) + ": " + error.what());
    }
  };
  for (const json& log_operator : list_in(document, "operators")) {
    for (const json& entry : list_in(log_operator, "tiled_logs")) add(entry, model::LogProtocol::tiled);
    for (const json& entry : list_in(log_operator, "logs")) add(entry, model::LogProtocol::rfc6962);
  }
  std::erase_if(list.retired_logs, [&](const model::LogInfo& log) { return ids.contains(log.id); });
  if (list.logs.empty()) {
    throw Malformed{"the log list has no qualified, usable or readonly log" +
                    (list.problems.empty() ? "" : " that can be read: " + list.problems.front())};
  }
  return list;
}

}  // namespace weir::sources::ct
