#pragma once

#include <string_view>

#include "weir/model/ct.hpp"

/// A P-256 key made for these tests, and the only head that it signed before its private half was thrown away.
/// The simulator's keys are new in each process, so what they sign could not be kept in a corpus.
namespace weir::fuzz {

inline constexpr std::string_view log_origin = "log.example/fuzz";
inline constexpr std::string_view log_key =
    "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE34rGGR06GvlnYIPACztuvtdmIC4t"
    "n8eWq8OJQP9IVggyXSAX9+bC+Vc7x90gmyem/cbPmJzaSbAtXn/A78I+RQ==";
inline constexpr std::string_view signed_checkpoint =
    "log.example/fuzz\n5\nN3JJD5FvlVKq9Eq7HABGA56qVY5hn52K1IrJya9eSbg=\n\n— log.example/fuzz "
    "K16YmQAAAaLOi9QABAMARzBFAiBER2Sr9PGB7jBp14G/B8a7J24RQnBVXsra1VXq"
    "F06yPgIhAPiGkXDGkxyHM6/jSGAarZvKTOB4w/HGls49xujTtyuD\n";

[[nodiscard]] inline model::TreeHead signed_head() {
  return {.size = 5, .timestamp = 1'798'761'600'000, .root = model::sha256({"a tree"})};
}

}  // namespace weir::fuzz
