#include "banners.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::sources::shodan {
namespace {

/// Remote desktops, file shares, databases and control planes.
constexpr std::array ports_of_concern{21,   23,   135,  139,  445,  1433, 1521, 2375,  2379,
                                      3306, 3389, 5432, 5900, 5985, 6379, 9200, 11211, 27017};

/// Under the key that CT gives it, if the banner has the certificate itself.
std::optional<Node> read_certificate(Field ssl, model::Graph& graph) {
  const Field described = ssl["cert"];
  const std::string fingerprint = described["fingerprint"]["sha256"].text();
  const OrderedJson attributes{{"sha256", model::or_null(fingerprint)}};
  for (const Field pem : ssl["chain"].items()) {
    if (!pem.json().is_string()) break;
    std::string base64;
    for (std::string_view rest = pem.json().get_ref<const std::string&>(); !rest.empty();) {
      const std::string_view line = model::trim(model::take_until(rest, '\n'));
      if (!line.starts_with("-----")) base64 += line;
    }
    try {
      const std::string der = model::from_base64(base64);
      const auto tbs = model::TbsCertificate::of_certificate(der);
      model::CertificateNames names;
      tbs.read_names(names);
      return graph.add(graph.add_certificate(tbs.describe(names.names)), model::serialize_json(attributes));
    } catch (const model::Malformed&) {
      break;
    }
  }
  if (fingerprint.empty()) return std::nullopt;
  OrderedJson known = described.pick({"subject", "issuer", "issued", "expires"});
  known.update(attributes);
  return graph.add({"certificate", fingerprint}, model::serialize_json(known));
}

/// CVSS rates a vulnerability critical from 9.0, and high from 7.0.
int score_vulnerability(std::optional<double> cvss) {
  if (cvss >= 9.0) return 90;
  return cvss >= 7.0 ? 80 : 75;
}

std::string product_of(Field banner) {
  const std::string product = banner["product"].text();
  return product.empty() ? "" : std::string{model::trim(product + ' ' + banner["version"].text())};
}

}  // namespace

Node read_host(Field host, const std::string& address, model::Graph& graph) {
  OrderedJson attributes = host.pick({"org", "isp", "os", "country_code"});
  attributes.update(host["location"].pick({"country_code"}));
  if (const std::string asn = host["asn"].text(); !asn.empty())
    attributes["asn"] = asn.starts_with("AS") ? asn : "AS" + asn;
  Node node = graph.add({"ip", address}, model::serialize_json(attributes));
  for (const std::string& name : host["hostnames"].texts()) {
    if (const auto domain = graph.add_domain(name)) graph.link(node, "has_name", *domain);
  }
  return node;
}

model::Edge add_service(const std::string& address, const std::string& port, model::Graph& graph) {
  const std::string host = address.contains(':') ? '[' + address + ']' : address;
  return graph.link({"ip", address}, "runs", {"service", host + ':' + port});
}

std::optional<OrderedJson> read_banner(Field banner, const std::string& host, Observation& seen) {
  const std::string address =
      model::to_address((banner["ip_str"] ? banner["ip_str"] : banner["ipv6"]).text()).value_or(host);
  const std::optional<std::uint64_t> number = banner["port"].number();
  if (address.empty() || !number) return std::nullopt;
  const std::string transport = model::to_lower_ascii(banner["transport"].text()) == "udp" ? "udp" : "tcp";
  const std::string port = fmt::format("{}/{}", *number, transport);
  const std::string product = product_of(banner);
  const std::vector<std::string> vulnerabilities = banner["vulns"].texts();

  model::Graph& graph = seen.graph;
  read_host(banner, address, graph);
  const model::Edge runs = add_service(address, port, graph);
  const Node service = graph.add(
      runs.to, model::serialize_json(OrderedJson{{"port", *number},
                                                 {"transport", transport},
                                                 {"product", model::or_null(banner["product"].text())},
                                                 {"version", model::or_null(banner["version"].text())},
                                                 {"title", model::or_null(banner["http"]["title"].text())},
                                                 {"banner", model::or_null(banner["data"].text())},
                                                 {"scanned_at", model::or_null(banner["timestamp"].text())}}));
  const auto note = [&](std::string what, std::string which, std::string value, std::optional<model::Edge> edge) {
    seen.facts.push_back({address, std::move(what), std::move(which), std::move(value), std::move(edge)});
  };
  note("port", port, port, runs);
  if (!product.empty()) note("product on " + port, "", product, graph.link(service, "uses", {"product", product}));
  if (const auto certificate = read_certificate(banner["ssl"], graph)) {
    const Field described = banner["ssl"]["cert"];
    note("certificate on " + port, "", described["fingerprint"]["sha256"].text(),
         graph.link(service, "presents", *certificate));
  }
  for (const std::string& id : vulnerabilities) {
    OrderedJson attributes = OrderedJson::object();
    const Json cvss = Json::parse(banner["vulns"][id]["cvss"].text(), nullptr, false);
    if (cvss.is_number()) attributes["cvss"] = cvss;
    const Node cve = graph.add({"cve", id}, model::serialize_json(attributes));
    note("vulnerability on " + port, cve.key, cve.key, graph.link(service, "vulnerable_to", cve));
    if (cvss.is_number()) seen.facts.back().severity = cvss.get<double>();
  }
  return OrderedJson{
      {"address", address}, {"port", port}, {"product", model::or_null(product)}, {"vulnerabilities", vulnerabilities}};
}

int score_host_change(const model::Change& change) {
  // Scans often miss a product or a certificate, so only a port is ever reported as gone.
  if (!change.after) return change.what == "port" ? 20 : 0;
  if (change.what == "port") return std::ranges::contains(ports_of_concern, std::stoull(*change.after)) ? 85 : 70;
  if (change.what.starts_with("vulnerability")) return score_vulnerability(change.severity);
  if (!change.before) return 0;
  return change.what.starts_with("product") ? 30 : 20;
}

}  // namespace weir::sources::shodan
