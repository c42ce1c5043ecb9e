#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "weir/sources/ct/head_signature.hpp"
#include "weir/sources/ct/leaf.hpp"

/// The responses of RFC 6962. Each function throws `Malformed`, and may add capacity to the body.
namespace weir::sources::ct::rfc6962 {

[[nodiscard]] model::TreeHead parse_head(std::string& body, const HeadVerifier& verifier);

/// At least one leaf, and no more than `wanted`.
[[nodiscard]] Leaves parse_entries(std::string& body, std::size_t wanted, Extras extras = Extras::drop);

/// The hashes under `member`, which is "audit_path" or "consistency".
[[nodiscard]] std::vector<model::Hash> parse_proof(std::string& body, std::string_view member);

}  // namespace weir::sources::ct::rfc6962
