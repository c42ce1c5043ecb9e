#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/model/bytes.hpp"

namespace weir::sources::ct {

struct TimestampedEntry {
  /// Milliseconds since 1970.
  std::uint64_t timestamp = 0;
  bool precertificate = false;
  /// A whole certificate, or a precertificate's bare TBSCertificate.
  std::string_view der;
  std::string_view extensions;
};

/// These throw `Malformed`, also for a version or type that they do not know.
[[nodiscard]] TimestampedEntry read_timestamped_entry(model::ByteReader& reader);
[[nodiscard]] TimestampedEntry parse_leaf(std::string_view leaf);

/// What a log sends beside each leaf: the precertificate as it was submitted, and the chain. Nothing vouches for it.
enum class Extras : bool { drop, keep };

/// Consecutive MerkleTreeLeaf structures in one buffer: the authenticated part of a page, in either protocol.
class Leaves {
 public:
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_.size() + extra_bytes_; }

  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
    return std::string_view{bytes_}.substr(begin, ends_[index] - begin);
  }

  /// One for each leaf, as the log sent it; or none.
  [[nodiscard]] const std::vector<std::string>& extras() const { return extras_; }

  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  /// Frees the memory, which assigning an empty string would keep.
  void release() { const Leaves dropped = std::move(*this); }
  void add_base64(std::string_view leaf);
  void add_timestamped_entry(std::string_view entry);
  void add_extra(std::string_view extra) { extra_bytes_ += extras_.emplace_back(extra).size(); }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_;
  std::vector<std::string> extras_;
  std::size_t extra_bytes_ = 0;
};

}  // namespace weir::sources::ct
