#include "fuzz/checks.hpp"
#include "fuzz/signed_head.hpp"
#include "fuzz/targets.hpp"
#include "sim/log.hpp"
#include "weir/model/der.hpp"
#include "weir/sources/ct/rfc6962.hpp"

namespace weir::fuzz {
namespace {

using namespace std::string_literals;

constexpr std::uint64_t log_size = 4;

sim::Issuance odd_issuance() {
  return {.number = 7,
          .common_name = "Shop.Example.com",
          .names = {"*.example.org", "www.example.net\0.other.test"s, "https://me@example.org:8443/path",
                    "příklad.test.", "\xff.example.net", "xn--exmple-cua.test"}};
}

/// What a small log answers, with no server in between.
std::string served(model::LogProtocol protocol, std::string_view path, const net::ServerRequest& request = {}) {
  sim::Log log{"fuzz", protocol, {}, {}};
  log.behave({.junk_signatures = 1});
  log.grow(log_size - 2);
  log.add(odd_issuance(), true);
  log.add(odd_issuance(), false);
  net::Response response = log.serve(path, request, false, std::string{log_origin});
  require(response.status == 200, "the simulator serves a seed");
  return std::move(response.body);
}

std::string page(std::uint64_t first, std::uint64_t last) {
  return served(model::LogProtocol::rfc6962, "ct/v1/get-entries",
                {.query = {{"start", std::to_string(first)}, {"end", std::to_string(last)}}});
}

}  // namespace

Seeds leaf_seeds() {
  std::string whole = page(0, log_size - 1);
  Seeds seeds{whole, page(0, 0), R"({"entries":[{"leaf_input":"AAA="}]})"};
  const sources::ct::Leaves leaves = sources::ct::rfc6962::parse_entries(whole, log_size);
  for (std::size_t i = 0; i < leaves.size(); ++i) seeds.emplace_back(leaves[i]);
  return seeds;
}

Seeds tile_seeds() {
  const std::string tile = served(model::LogProtocol::tiled, "tile/data/000.p/" + std::to_string(log_size));
  return {"\0\0"s + tile, "\0\3"s + tile, "\2\1"s + tile};
}

Seeds checkpoint_seeds() {
  const std::string own{signed_checkpoint};
  const std::string foreign = served(model::LogProtocol::tiled, "checkpoint");
  const auto signatures = [](const std::string& note) { return note.substr(note.find("\n\n") + 2); };
  const std::string body = own.substr(0, own.size() - signatures(own).size());
  return {own, foreign, own + signatures(foreign), body + signatures(foreign) + signatures(own)};
}

Seeds der_seeds() {
  Seeds seeds = sim::issuer_chain();
  for (const sim::Issuance& issuance : {sim::Population{}.issuance(0), odd_issuance()})
    seeds.insert(seeds.end(), {issuance.tbs(), issuance.precertificate(), issuance.certificate()});
  // BMPString, UniversalString, T61String, GeneralizedTime and an object identifier.
  using model::der::encode;
  seeds.push_back(encode(0x1E, "\0a\0.\0b"s) + encode(0x1C, "\0\0\0a"s) + encode(0x14, "caf\xe9") +
                  encode(0x18, "20500101000000Z") + encode(model::der::object_id, "\x55\x04\x03"));
  return seeds;
}

Seeds watchlist_seeds() {
  return {
      ".",
      "https://me@Example.com:8443/path?query",
      "\uFEFF# ours\r\n.example.com\r\n*.example.org # a note\n\"příklad.test.\",\nexample.net valid_at:2027-01-01\n",
      "12345679\nCZ11111119\nIČO: 222 222 27 # a note\n",
      "Suppliers\nName;IČO;DIČ\n\"First; \"\"Ltd\"\"\";=\"12345679\";CZ12345679\nSecond;11111119,00;\n",
      "name,company id\r\n\"Two\nlines\",12345679\r\nMangled,1.23E+07\r\n",
      "1\t12345679\tFirst\n2\t11111119\tSecond\n"};
}

Seeds matcher_seeds() {
  Seeds seeds{"example.org\n.example.org\nw*.example.net\n?.bank.test\na.shop.bank.test\nnotexample.com",
              "examp1e-login.test\nexample.com.secure.test\nexarnple.github.io\nexamples.test",
              "zorv-voucher.test\nmyzorvapp.test\nquilonbank-online.test\nlogin.quillon.test", "pay-12.shop.test"};
  for (const sim::Issuance& issuance : {sim::Population{}.issuance(0), sim::Population{}.issuance(1), odd_issuance()}) {
    std::string& lines = seeds.emplace_back();
    for (const std::string& name : issuance.names) lines += name + '\n';
  }
  return seeds;
}

}  // namespace weir::fuzz
