#include "weir/sources/ct/leaf.hpp"

namespace weir::sources::ct {

TimestampedEntry read_timestamped_entry(model::ByteReader& reader) {
  const std::uint64_t timestamp = reader.number(8);
  const std::uint64_t type = reader.number(2);
  if (type > 1) throw model::Malformed{"unknown entry type " + std::to_string(type)};
  TimestampedEntry entry{.timestamp = timestamp, .precertificate = type == 1};
  if (entry.precertificate) reader.take(sizeof(model::Hash));  // the issuer's key hash
  entry.der = reader.prefixed(3);
  entry.extensions = reader.prefixed(2);
  return entry;
}

TimestampedEntry parse_leaf(std::string_view leaf) {
  model::ByteReader reader{leaf};
  if (reader.number(2) != 0) throw model::Malformed{"unknown leaf version or type"};
  return read_timestamped_entry(reader);
}

void Leaves::add_base64(std::string_view leaf) {
  model::append_from_base64(leaf, bytes_);
  ends_.push_back(bytes_.size());
}

void Leaves::add_timestamped_entry(std::string_view entry) {
  bytes_.append(2, '\0').append(entry);
  ends_.push_back(bytes_.size());
}

}  // namespace weir::sources::ct
