#include "sim/services/crtsh.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

using net::Response;
using nlohmann::json;

constexpr std::size_t most_rows = 10'000;

json row(const PastCertificate& certificate, std::uint64_t id, std::chrono::sys_days issued) {
  return {{"id", id},
          {"issuer_ca_id", stable_number(certificate.issuer) % 100'000},
          {"issuer_name", certificate.issuer},
          {"common_name", certificate.names.front()},
          {"name_value", fmt::format("{}", fmt::join(certificate.names, "\n"))},
          {"serial_number", certificate.serial_hex},
          {"entry_timestamp", format_time(issued + std::chrono::seconds{3600 + id % 2}, "%FT%T.25")},
          {"not_before", format_time(issued)},
          {"not_after", format_time(issued + std::chrono::days{90})},
          {"result_count", certificate.names.size()}};
}

}  // namespace

void CrtSh::put(PastCertificate certificate) {
  const auto held = lock();
  Logged& slot = certificates_[{certificate.serial_hex, certificate.issuer}];
  slot = {.certificate = std::move(certificate), .id = next_id_, .issued = today() - std::chrono::days{30}};
  next_id_ += 2;
}

void CrtSh::remove(const std::string& serial_hex) {
  const auto held = lock();
  std::erase_if(certificates_, [&](const auto& entry) { return entry.first.first == serial_hex; });
}

Response CrtSh::too_fast() const { return html_page(429, "Too Many Requests"); }

Response CrtSh::answer(const Call& call) const {
  if (!call.is("GET", "/")) return html_page(404, "Not Found");
  std::string domain = model::to_lower_ascii(call.parameter("identity", call.parameter("q")));
  if (domain.starts_with("%.")) domain.erase(0, 2);
  if (domain.empty() || call.parameter("output") != "json") return html_page(200, "Certificate Search");
  const std::uint64_t copies = call.parameter("deduplicate") == "Y" ? 1 : 2;
  const auto matches = [&domain](const std::string& name) { return is_within(model::to_lower_ascii(name), domain); };
  json rows = json::array();
  for (const auto& [key, logged] : certificates_) {
    if (std::ranges::none_of(logged.certificate.names, matches)) continue;
    for (std::uint64_t i = 0; i < copies && rows.size() < most_rows; ++i)
      rows.push_back(row(logged.certificate, logged.id + i, logged.issued));
  }
  return json_reply(rows);
}

}  // namespace weir::sim
