#include <tuple>

#include "../../src/web/certstream/certificate_json.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace weir::fuzz {
namespace {

namespace der = model::der;

void read_elements(std::string_view input) {
  der::Reader reader{input};
  while (const auto element = attempt<model::Malformed>([&] { return reader.next(); })) {
    require(element->whole.size() >= element->content.size() + 2, "an element has a header");
    require(element->content.end() == reader.rest().begin(), "the next element begins where this one ends");
    std::ignore = der::to_text(*element);
    std::ignore = der::to_unix_time(*element);
    require(is_text(der::to_object_name(*element)), "an object's name is text");
  }
}

void describe(const std::optional<model::TbsCertificate>& tbs, std::string_view input) {
  if (!tbs) return;
  check_certificate(*tbs);
  check_names(web::all_domains(*tbs));
  require(is_text(web::to_text(web::describe_certificate(*tbs, input))), "certstream's JSON is text");
}

}  // namespace

void fuzz_der(std::string_view input) {
  read_elements(input);
  const std::string encoded = der::encode(der::octet_string, input);
  require(der::Reader{encoded}.next(der::octet_string).content == input, "what is encoded reads back");
  describe(attempt<model::Malformed>([&] { return model::TbsCertificate{input}; }), input);
  describe(attempt<model::Malformed>([&] { return model::TbsCertificate::of_certificate(input); }), input);
}

}  // namespace weir::fuzz
