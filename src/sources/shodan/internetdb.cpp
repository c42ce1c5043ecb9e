#include "../adapters.hpp"
#include "banners.hpp"
#include "weir/model/identifiers.hpp"

namespace weir::sources {
namespace {

using namespace std::chrono_literals;

/// Shodan's keyless summary of a host. It can be a week old, so it gives no facts and ends no poll.
class InternetDb final : public Service {
 public:
  InternetDb()
      : Service{{.name = "internetdb",
                 .base_url = "https://internetdb.shodan.io",
                 .allowance = {.rate = {30, 1min}},
                 .discloses = "the addresses that Shodan cannot be asked about while it is down",
                 .kinds = {"host"},
                 .stands_in_for = "shodan"}} {}

  [[nodiscard]] Job interpret(const std::string& query, const std::string& /*kind*/) const override {
    return ask("host", understood(model::to_address(query), "an IP address"));
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    return {.url = profile.base_url + '/' + job.question.subject};
  }

  [[nodiscard]] Verdict classify(const Job& /*job*/, const net::Response& response) const override {
    if (response.status == 404 && Field{error_body(response)}["detail"].text().contains("No information")) return {};
    Verdict usual = usual_verdict(response);
    if (!usual && usual.error().kind == FailureKind::throttled && !usual.error().pause) usual.error().pause = 1h;
    return usual;
  }

  [[nodiscard]] Observation read(const Job& job, const net::Response& response) const override {
    const std::string& address = job.question.subject;
    if (response.status == 404)
      return {.summary = model::serialize_json(OrderedJson{{"address", address}, {"known", false}})};
    const Json body = model::parse_json(response.body);
    const Field host{body};
    require(host["ports"].json().is_array(), "list of ports");
    OrderedJson summary{{"address", address}};
    summary.update(host.pick({"hostnames", "ports", "cpes", "vulns"}));
    Observation seen{.summary = model::serialize_json(summary),
                     .caveat = "InternetDB is refreshed weekly, and names no transport"};
    const Node node = shodan::read_host(host, address, seen.graph);
    for (const Field port : host["ports"].items()) {
      if (port.number()) shodan::add_service(address, port.text() + "/tcp", seen.graph);
    }
    for (const std::string& id : host["vulns"].texts()) seen.graph.link(node, "vulnerable_to", {"cve", id});
    return seen;
  }
};

}  // namespace

std::unique_ptr<Service> make_internetdb() { return std::make_unique<InternetDb>(); }

}  // namespace weir::sources
