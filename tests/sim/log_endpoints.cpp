#include "sim/log_endpoints.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

using model::to_base64;
using model::view;
using net::Response;

constexpr std::uint64_t tile_width = 256;

Response refuse(unsigned status) { return {.status = status, .body = "no\n"}; }

std::string json_list(const std::vector<model::Hash>& hashes) {
  std::string list;
  for (const model::Hash& hash : hashes)
    list += fmt::format(R"({}"{}")", list.empty() ? "" : ",", to_base64(view(hash)));
  return '[' + list + ']';
}

std::uint64_t number_in(std::string_view text) { return model::parse_unsigned(text).value_or(UINT64_MAX); }

std::string join_chain(std::string (*each)(const std::string&)) {
  std::string joined;
  for (const std::string& issuer : issuer_chain()) joined += each(issuer);
  return joined;
}

}  // namespace

std::string prefixed(std::size_t width, std::string_view bytes) {
  std::string out;
  model::append_big_endian(bytes.size(), width, out);
  return out.append(bytes);
}

Response LogEndpoints::answer(std::string_view path, const net::ServerRequest& request) {
  const bool tiled = log_.protocol_ == model::LogProtocol::tiled;
  if (!tiled && path.starts_with("ct/v1/")) return answer_rfc6962(path.substr(path.rfind('/') + 1), request);
  if (tiled && path == "checkpoint") return checkpoint();
  const std::string_view folder = tiled ? model::take_until(path, '/') : "";
  if (folder == "tile") return tile(path);
  for (const std::string& issuer : issuer_chain()) {
    if (folder == "issuer" && path == model::to_hex(view(model::sha256({issuer})))) return {.body = issuer};
  }
  return refuse(404);
}

model::TreeHead LogEndpoints::head() const {
  const auto now =
      std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  const std::uint64_t fork = log_.behaviour_.fork_size;
  return {.size = fork != 0 ? fork : size_,
          .timestamp = static_cast<std::uint64_t>(now.count()),
          .root = fork != 0 ? model::sha256({"another tree"}) : log_.tree_.root(size_)};
}

std::string LogEndpoints::signature(const model::TreeHead& head) const {
  std::string message{'\0', '\1'};
  model::append_big_endian(head.timestamp + log_.behaviour_.bad_signature, 8, message);
  model::append_big_endian(head.size, 8, message);
  return "\x04\x03" + prefixed(2, log_.key_.sign(message.append(view(head.root))));
}

Log::Entry LogEndpoints::serve_entry(std::uint64_t index) {
  ++log_.ledger_.entries_served;
  Behaviour& behaviour = log_.behaviour_;
  if (behaviour.tamper_times == 0 || index != behaviour.tamper_index) return log_.entry(index);
  --behaviour.tamper_times;
  return Log::entry_of({.number = index, .names = {"forged." + log_.population_.watched_domain}}, false);
}

Response LogEndpoints::answer_rfc6962(std::string_view call, const net::ServerRequest& request) {
  const auto text = [&](const char* key) { return request.query.contains(key) ? request.query.at(key) : ""; };
  const auto number = [&](const char* key) { return number_in(text(key)); };
  if (call == "get-sth") {
    const model::TreeHead newest = head();
    return {.body =
                fmt::format(R"({{"tree_size":{},"timestamp":{},"sha256_root_hash":"{}","tree_head_signature":"{}"}})",
                            newest.size, newest.timestamp, to_base64(view(newest.root)), to_base64(signature(newest)))};
  }
  if (call == "get-entries") return entries(number("start"), number("end"));
  if (log_.behaviour_.no_proofs != 0) return refuse(404);
  if (call == "get-sth-consistency") {
    if (number("first") == 0 || number("first") > number("second") || number("second") > log_.tree_.size())
      return refuse(400);
    return {.body = fmt::format(R"({{"consistency":{}}})",
                                json_list(log_.tree_.consistency(number("first"), number("second"))))};
  }
  if (call != "get-proof-by-hash") return refuse(404);
  const auto index = log_.tree_.find(model::to_hash(model::from_base64(text("hash"))));
  if (!index || *index >= number("tree_size") || number("tree_size") > size_) return refuse(400);
  return {.body = fmt::format(R"({{"leaf_index":{},"audit_path":{}}})", *index,
                              json_list(log_.tree_.audit_path(*index, number("tree_size"))))};
}

Response LogEndpoints::entries(std::uint64_t first, std::uint64_t last) {
  static const std::string chain = prefixed(3, join_chain([](const std::string& der) { return prefixed(3, der); }));
  if (first > last || first >= size_) return refuse(400);
  const std::uint64_t page_size = log_.behaviour_.page_size;
  last = std::min({last, size_ - 1, (first / page_size + 1) * page_size - 1});
  std::string body = R"({"entries":[)";
  for (std::uint64_t index = first; index <= last; ++index) {
    const Log::Entry entry = serve_entry(index);
    body += R"({"leaf_input":")" + to_base64(std::string(2, '\0') + log_.timestamped(entry, index));
    body += R"(","extra_data":")" +
            to_base64((entry.precertificate.empty() ? "" : prefixed(3, entry.precertificate)) + chain);
    body += index < last ? R"("},)" : R"("}]})";
  }
  return {.body = std::move(body)};
}

Response LogEndpoints::checkpoint() const {
  const model::TreeHead newest = head();
  std::string own{view(model::sha256({origin_, "\n\x05", model::from_base64(log_.id())})).substr(0, 4)};
  model::append_big_endian(newest.timestamp, 8, own);
  std::string lines = fmt::format("— {} {}\n", origin_, to_base64(own + signature(newest)));
  if (log_.behaviour_.junk_signatures != 0) {
    lines = fmt::format("— grease.invalid {0}\n— {1} {0}\n— {1} AA==\n{2}— {1} {3}\n", to_base64("not a signature"),
                        origin_, lines, to_base64(std::string(2400, 'q')));
  }
  return {.body = fmt::format("{}\n{}\n{}\n\n{}", origin_, newest.size, to_base64(view(newest.root)), lines)};
}

Response LogEndpoints::tile(std::string_view path) {
  static const std::string fingerprints =
      prefixed(2, join_chain([](const std::string& der) { return std::string{view(model::sha256({der}))}; }));
  const std::string_view kind = model::take_until(path, '/');
  const std::uint64_t level = kind == "data" ? 0 : number_in(kind);
  std::uint64_t index = 0;
  while (path.starts_with('x')) index = (index + number_in(model::take_until(path, '/').substr(1))) * 1000;
  const std::string_view last_group = model::take_until(path, '.');
  const std::uint64_t width = path.starts_with("p/") ? number_in(path.substr(2)) : tile_width;
  if (last_group.size() != 3 || level > 5 || width > tile_width) return refuse(404);
  if (kind != "data" && log_.behaviour_.no_proofs != 0) return refuse(404);

  const auto height = static_cast<unsigned>(8 * level);
  const std::uint64_t begin = (index + number_in(last_group)) * tile_width;
  const std::uint64_t end = begin + width;
  if (end > size_ >> height) return refuse(404);
  if (width < tile_width) {
    const auto signed_size = log_.signed_sizes_.lower_bound(end << height);
    const bool filled = begin + tile_width <= size_ >> height;
    if (*signed_size >> height != end || (filled && log_.behaviour_.drop_partial_tiles != 0)) return refuse(404);
  }
  std::string body;
  for (std::uint64_t position = begin; position < end; ++position) {
    if (kind != "data") {
      body += view(log_.tree_.node(height, position));
      continue;
    }
    const Log::Entry entry = serve_entry(position);
    body += log_.timestamped(entry, position) + (entry.precertificate.empty() ? "" : prefixed(3, entry.precertificate));
    body += fingerprints;
  }
  return {.body = std::move(body)};
}

}  // namespace weir::sim
