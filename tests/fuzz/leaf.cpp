#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "weir/sources/ct/rfc6962.hpp"

namespace weir::fuzz {
namespace {

namespace ct = sources::ct;

void examine(std::string_view leaf) {
  const auto tbs = attempt<model::Malformed>([&] {
    const ct::TimestampedEntry logged = ct::parse_leaf(leaf);
    return logged.precertificate ? model::TbsCertificate{logged.der}
                                 : model::TbsCertificate::of_certificate(logged.der);
  });
  if (tbs) check_certificate(*tbs);
}

void read_page(std::string body, ct::Extras extras) {
  constexpr std::size_t wanted = 3;
  const auto leaves = attempt<model::Malformed>([&] { return ct::rfc6962::parse_entries(body, wanted, extras); });
  if (!leaves) return;
  require(leaves->size() >= 1 && leaves->size() <= wanted, "a page has a leaf, and no more than were wanted");
  require(leaves->extras().size() == (extras == ct::Extras::keep ? leaves->size() : 0),
          "each leaf has its extra, or none");
  for (std::size_t i = 0; i < leaves->size(); ++i) examine((*leaves)[i]);
}

}  // namespace

void fuzz_leaf(std::string_view input) {
  examine(input);
  for (const ct::Extras extras : {ct::Extras::drop, ct::Extras::keep}) read_page(std::string{input}, extras);
}

}  // namespace weir::fuzz
