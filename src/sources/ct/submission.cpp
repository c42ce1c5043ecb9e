#include "weir/sources/ct/submission.hpp"

namespace weir::sources::ct {

Submission parse_submission(std::string_view extra, model::LogProtocol protocol, bool precertificate) {
  const bool tiled = protocol == model::LogProtocol::tiled;
  const std::string decoded = tiled ? "" : model::from_base64(extra);
  model::ByteReader reader{tiled ? extra : decoded};
  Submission submission;
  if (precertificate) submission.precertificate = reader.prefixed(3);
  for (model::ByteReader chain{reader.prefixed(tiled ? 2 : 3)}; !chain.empty();) {
    submission.fingerprints.push_back(tiled ? model::to_hash(chain.take(sizeof(model::Hash)))
                                            : model::sha256({submission.issuers.emplace_back(chain.prefixed(3))}));
  }
  return submission;
}

}  // namespace weir::sources::ct
