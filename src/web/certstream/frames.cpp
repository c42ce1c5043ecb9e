#include "frames.hpp"

#include <chrono>

#include <fmt/format.h>

#include "certificate_json.hpp"

namespace weir::web {
namespace {

using model::OrderedJson;
using model::TbsCertificate;

double seconds_now() {
  return std::chrono::duration<double>{std::chrono::system_clock::now().time_since_epoch()}.count();
}

}  // namespace

EntryMessages::EntryMessages(const model::LogInfo& log, std::uint64_t index, const sources::ct::TimestampedEntry& entry,
                             std::string_view precertificate)
    : log_{log},
      index_{index},
      entry_{entry},
      tbs_{entry.precertificate ? TbsCertificate{entry.der} : TbsCertificate::of_certificate(entry.der)},
      der_{precertificate.empty() ? entry.der : precertificate} {}

std::string EntryMessages::domains_only() const {
  return R"({"message_type":"dns_entries","data":)" + to_text(all_domains(tbs_)) + '}';
}

std::string EntryMessages::lite() { return opening() + "}}}"; }

std::string EntryMessages::full(std::string_view chain) {
  return fmt::format(R"({},"as_der":"{}"}},"chain":[{}]}}}})", opening(), model::to_base64(der_), chain);
}

const std::string& EntryMessages::opening() {
  if (!opening_.empty()) return opening_;
  OrderedJson leaf = describe_certificate(tbs_, der_);
  if (entry_.precertificate) leaf["extensions"]["ctlPoisonByte"] = true;
  const bool tiled = log_.protocol == model::LogProtocol::tiled;
  const OrderedJson source{{"name", log_.description.empty() ? log_.name : log_.description},
                           {"url", log_.url},
                           {"type", tiled ? "tiled" : "rfc6962"}};
  const OrderedJson link = tiled ? "" : fmt::format("{0}ct/v1/get-entries?start={1}&end={1}", log_.url, index_);
  opening_ =
      fmt::format(R"({{"message_type":"certificate_update","data":{{"update_type":"{}","cert_index":{},)"
                  R"("cert_link":{},"seen":{:.3f},"submission_timestamp":{}.{:03},"source":{},"leaf_cert":{})",
                  entry_.precertificate ? "PrecertLogEntry" : "X509LogEntry", index_, to_text(link), seconds_now(),
                  entry_.timestamp / 1000, entry_.timestamp % 1000, to_text(source), to_text(leaf));
  opening_.pop_back();
  return opening_;
}

std::string issuer_json(std::string_view der) {
  OrderedJson issuer = describe_certificate(TbsCertificate::of_certificate(der), der);
  issuer["as_der"] = model::to_base64(der);
  return to_text(issuer);
}

std::string heartbeat_message() {
  return fmt::format(R"({{"message_type":"heartbeat","timestamp":{:.3f}}})", seconds_now());
}

}  // namespace weir::web
