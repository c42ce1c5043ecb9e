#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weir/model/certificate.hpp"
#include "weir/model/json.hpp"

/// A certificate as certstream's clients know it. A part that cannot be read is left empty.
namespace weir::web {

/// Each once, with the common name first.
[[nodiscard]] std::vector<std::string> all_domains(const model::TbsCertificate& tbs);

/// Without `as_der`. The fingerprints are those of `der`.
[[nodiscard]] model::OrderedJson describe_certificate(const model::TbsCertificate& tbs, std::string_view der);

/// Bytes that are not UTF-8 become U+FFFD, since they would make a client close the connection.
[[nodiscard]] std::string to_text(const model::OrderedJson& value);

}  // namespace weir::web
