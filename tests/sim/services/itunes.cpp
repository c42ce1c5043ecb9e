#include "sim/services/itunes.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

using model::to_lower_ascii;
using net::Response;
using nlohmann::json;

Response padded_reply(const json& value, unsigned status = 200) {
  Response response = json_reply(value, status, "text/javascript; charset=utf-8");
  response.body.insert(0, "\n\n\n");
  return response;
}

Response bad_value(std::string_view key) {
  return padded_reply({{"errorMessage", fmt::format("Invalid value(s) for key(s): [{}]", key)},
                       {"queryParameters", {{"output", "json"}}}},
                      400);
}

Response results(const Call& call, json::array_t found) {
  const std::uint64_t asked = model::parse_unsigned(call.parameter("limit")).value_or(50);
  found.resize(std::min<std::size_t>(found.size(), std::clamp<std::uint64_t>(asked, 1, 200)));
  return padded_reply({{"resultCount", found.size()}, {"results", found}});
}

bool is_one_of(const std::string& word, std::string_view words) {
  return std::ranges::contains(split(words, " "), word);
}

/// Any two letters but those that ISO 3166 leaves to its users.
bool is_country(const std::string& code) {
  if (code.size() != 2 || code.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos) return false;
  return code != "aa" && code != "zz" && (code[0] != 'q' || code[1] < 'm') && (code[0] != 'x' || code == "xk");
}

std::string bundle_of(const App& app) { return fmt::format("example.developer{}.app{}", app.developer_id, app.id); }

json software(const Call& call, const App& app, const std::string& country) {
  json fields{{"wrapperType", "software"},
              {"kind", "software"},
              {"trackId", app.id},
              {"trackName", app.title},
              {"bundleId", bundle_of(app)},
              {"artistId", app.developer_id},
              {"artistName", app.developer},
              {"sellerName", app.developer},
              {"version", "1.0"},
              {"releaseDate", "2020-05-04T07:00:00Z"},
              {"trackViewUrl", fmt::format("https://apps.example/{}/app/id{}", country, app.id)},
              {"description", "An invented app."},
              {"primaryGenreName", "Finance"},
              {"fileSizeBytes", "1048576"},
              {"userRatingCount", 100 + call.number},
              {"averageUserRating", static_cast<double>(300 + call.number % 200) / 100}};
  // Real apps often have none.
  if (app.id % 2 == 1) fields["sellerUrl"] = fmt::format("https://developer{}.example", app.developer_id);
  return fields;
}

json developer(const App& app) {
  return {{"wrapperType", "artist"},
          {"artistType", "Software Artist"},
          {"artistId", app.developer_id},
          {"artistName", app.developer}};
}

std::uint32_t album_id(const std::string& name, const std::string& artist) {
  return stable_number(name + '\n' + artist);
}

json album(const std::string& name, const std::string& artist) {
  const std::uint32_t id = album_id(name, artist);
  return {{"wrapperType", "collection"},
          {"collectionType", "Album"},
          {"collectionId", id},
          {"collectionName", name},
          {"artistId", stable_number(artist)},
          {"artistName", artist},
          {"releaseDate", "2018-09-07T07:00:00Z"},
          {"trackCount", 8 + id % 7},
          {"primaryGenreName", "Rock"},
          {"collectionViewUrl", fmt::format("https://music.example/album/{}", id)},
          {"artworkUrl100", fmt::format("https://music.example/art/{}.jpg", id)},
          {"country", "USA"}};
}

}  // namespace

void Itunes::put(App app) {
  const auto held = lock();
  App& slot = apps_[app.id];
  slot = std::move(app);
}

void Itunes::remove(std::uint64_t id) {
  const auto held = lock();
  apps_.erase(id);
}

void Itunes::put_album(const std::string& name, const std::string& artist) {
  const auto held = lock();
  albums_.emplace(name, artist);
}

void Itunes::remove_album(const std::string& name, const std::string& artist) {
  const auto held = lock();
  albums_.erase({name, artist});
}

std::vector<App> Itunes::apps_in(const std::string& country) const {
  std::vector<App> sold;
  for (const auto& [id, app] : apps_) {
    if (app.country.empty() || to_lower_ascii(app.country) == country) sold.push_back(app);
  }
  return sold;
}

Response Itunes::answer(const Call& call) const {
  if (!call.is("GET", "/search") && !call.is("GET", "/lookup")) return html_page(404, "Not Found");
  const std::string country = to_lower_ascii(call.parameter("country", "us"));
  if (!is_country(country)) return bad_value("country");
  if (!is_one_of(call.parameter("media", "all"), "all music software movie podcast audiobook ebook tvShow"))
    return bad_value("mediaType");
  if (!is_one_of(call.parameter("entity", "album"), "album song musicArtist software iPadSoftware macSoftware"))
    return bad_value("resultEntity");
  return call.path == "/search" ? search(call, country) : look_up(call, country);
}

Response Itunes::search(const Call& call, const std::string& country) const {
  const auto words = split(to_lower_ascii(call.parameter("term")), " ");
  if (words.empty()) return results(call, {});
  const std::string kind = call.parameter("entity", call.parameter("media", "all"));
  json::array_t found;
  if (is_one_of(kind, "software iPadSoftware macSoftware")) {
    for (const App& app : apps_in(country)) found.push_back(software(call, app, country));
  } else if (is_one_of(kind, "album music all")) {
    for (const auto& [name, artist] : albums_) {
      const std::string text = to_lower_ascii(fmt::format("{} {}", name, artist));
      if (std::ranges::all_of(words, [&](const std::string& word) { return text.contains(word); }))
        found.push_back(album(name, artist));
    }
  }
  return results(call, std::move(found));
}

Response Itunes::look_up(const Call& call, const std::string& country) const {
  const std::vector<App> sold = apps_in(country);
  const bool with_apps = call.parameter("entity") == "software";
  json::array_t found;
  for (const std::string& id : split(call.parameter("id", call.parameter("bundleId")), ",")) {
    const auto number = model::parse_unsigned(id);
    const auto by_developer = [&number](const App& app) { return app.developer_id == number; };
    if (const auto first = std::ranges::find_if(sold, by_developer); first != sold.end())
      found.push_back(developer(*first));
    for (const App& app : sold) {
      if (app.id == number || bundle_of(app) == id || (with_apps && by_developer(app)))
        found.push_back(software(call, app, country));
    }
    for (const auto& [name, artist] : albums_) {
      if (album_id(name, artist) == number) found.push_back(album(name, artist));
    }
  }
  return results(call, std::move(found));
}

}  // namespace weir::sim
