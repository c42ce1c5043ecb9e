#include <algorithm>
#include <iostream>

#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/json_array_writer.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

using store::Report;
using store::Transaction;

void print_case(const Report& finding) {
  Report fields;
  for (const char* key : {"id", "kind", "subject", "score", "status", "first_seen", "last_seen", "names", "issuer"}) {
    if (!finding.at(key).is_null()) fields[key] = finding.at(key);
  }
  print_fields(std::cout, fields);
  std::cout << "\nReasons\n";
  for (const Report& reason : finding.at("reasons"))
    std::cout << "  " << model::printable(reason.get<std::string>()) << '\n';
  print_section("Changes", finding.at("changes"), {"about", "what", "before", "after"});
  print_section("Certificates", finding.at("certificates"),
                {"name", "not_before", "issuer", "log", "index", "verified", "tbs_sha256"});
  print_section("Enrichment", finding.at("enrichment"), {"source", "kind", "subject", "fetched_at", "summary"});
  print_section("Still queued", finding.at("queued"), {"source", "kind", "subject", "priority", "queued_at", "error"});
  print_section("Related findings", finding.at("related"), {"id", "kind", "subject", "score", "status", "first_seen"});
  print_section("Alerts", finding.at("alerts"), {"target", "urgent", "raised_at", "delivered_at", "id"});
  print_section("Decisions", finding.at("decisions"), {"decided_at", "status", "decided_by", "reason"});
}

}  // namespace

int list_findings(const Config& config, const store::FindingFilter& filter, bool json) {
  Storage storage{config};
  if (json) {
    model::JsonArrayWriter array{std::cout};
    store::visit_finding_pages(storage.connection(), filter, [&](const Report& page) {
      for (const Report& finding : page) array.write_element(model::to_json_line(finding));
    });
    array.close();
    std::cout << '\n';
    return EXIT_SUCCESS;
  }
  TablePrinter table{std::cout,
                     {"id", "first_seen", "kind", "score", "status", "verified", "subject", "issuer", "reasons"}};
  bool is_empty = true;
  store::visit_finding_pages(storage.connection(), filter, [&](const Report& page) {
    is_empty = false;
    table.print_rows(page);
  });
  if (is_empty) std::cerr << "No findings. weir coverage shows what has been read.\n";
  return EXIT_SUCCESS;
}

int show_finding(const Config& config, const std::string& written, bool json) {
  const Report finding = Storage{config}.report([&](Transaction& transaction) {
    return operations::show_finding(transaction, operations::identify_finding(transaction, written));
  });
  if (json) return print_json(finding);
  print_case(finding);
  return EXIT_SUCCESS;
}

int decide_findings(const Config& config, const std::vector<std::string>& written, const store::Decision& decision,
                    bool json) {
  const Report findings = Storage{config}.report([&](Transaction& transaction) {
    std::vector<std::int64_t> ids(written.size());
    std::ranges::transform(written, ids.begin(),
                           [&](const std::string& one) { return operations::identify_finding(transaction, one); });
    return operations::decide_findings(transaction, ids, decision);
  });
  return print_list(findings, json, {"id", "kind", "subject", "status", "decided_by"}, "");
}

}  // namespace weir::app
