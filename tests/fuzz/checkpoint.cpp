#include "fuzz/checks.hpp"
#include "fuzz/signed_head.hpp"
#include "fuzz/targets.hpp"
#include "weir/sources/ct/tiles.hpp"

namespace weir::fuzz {

void fuzz_checkpoint(std::string_view input) {
  static const std::string key = model::from_base64(log_key);
  static const model::LogInfo log{.id = model::to_base64(model::view(model::sha256({key}))),
                                  .protocol = model::LogProtocol::tiled,
                                  .origin = std::string{log_origin},
                                  .key = key};
  static const sources::ct::HeadVerifier verifier{key};
  const auto head =
      attempt<model::Malformed>([&] { return sources::ct::tiles::parse_checkpoint(input, log, verifier); });
  require(!head || *head == signed_head(), "only the head that was signed is accepted");
  require(head || !input.starts_with(signed_checkpoint), "lines after the log's signature do no harm");
}

}  // namespace weir::fuzz
