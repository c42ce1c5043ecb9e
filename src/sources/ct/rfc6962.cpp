#include "weir/sources/ct/rfc6962.hpp"

#include <simdjson.h>

namespace weir::sources::ct::rfc6962 {
namespace {

namespace json = simdjson::ondemand;

template <class Read>
auto parse(std::string& body, const Read& read) {
  // A parser keeps several times its largest document, so the thread's own takes no outsized one.
  constexpr std::size_t largest_usual = std::size_t{4} * 1024 * 1024;
  thread_local json::parser reused;
  json::parser single_use;
  json::parser& parser = body.size() <= largest_usual ? reused : single_use;
  body.reserve(body.size() + simdjson::SIMDJSON_PADDING);
  try {
    json::document document = parser.iterate(body.data(), body.size(), body.capacity());
    json::object object = document.get_object();
    return read(object);
  } catch (const simdjson::simdjson_error& error) {
    throw model::Malformed{std::string{"the response is not the expected JSON: "} + error.what()};
  }
}

}  // namespace

model::TreeHead parse_head(std::string& body, const HeadVerifier& verifier) {
  return parse(body, [&](json::object& object) {
    const model::TreeHead head{.size = object["tree_size"].get_uint64(),
                               .timestamp = object["timestamp"].get_uint64(),
                               .root = model::to_hash(model::from_base64(object["sha256_root_hash"].get_string()))};
    verifier.verify(head, model::from_base64(object["tree_head_signature"].get_string()));
    return head;
  });
}

Leaves parse_entries(std::string& body, std::size_t wanted, Extras extras) {
  return parse(body, [&](json::object& object) {
    Leaves leaves;
    leaves.reserve(body.size() / 4);  // most of a page is issuers' certificates, which are not authenticated
    for (auto entry : object["entries"].get_array()) {
      if (leaves.size() == wanted) continue;
      leaves.add_base64(entry["leaf_input"].get_string());
      if (extras == Extras::drop) continue;
      std::string_view extra;
      std::ignore = entry["extra_data"].get(extra);  // without it, the leaf is still good
      leaves.add_extra(extra);
    }
    if (leaves.size() == 0) throw model::Malformed{"the page has no entries"};
    return leaves;
  });
}

std::vector<model::Hash> parse_proof(std::string& body, std::string_view member) {
  return parse(body, [&](json::object& object) {
    std::vector<model::Hash> hashes;
    json::value list = object[member];
    if (list.is_null()) return hashes;
    for (auto hash : list.get_array()) hashes.push_back(model::to_hash(model::from_base64(hash.get_string())));
    return hashes;
  });
}

}  // namespace weir::sources::ct::rfc6962
