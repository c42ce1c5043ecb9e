#include "weir/sources/ct/tiles.hpp"

#include <fmt/format.h>

#include "weir/model/text.hpp"

namespace weir::sources::ct::tiles {
namespace {

using model::Malformed;
using model::take_until;

/// What follows the key's id in the log's own signature line. Other lines may hold anything.
std::string find_signature(std::string_view lines, const model::LogInfo& log) {
  const std::string prefix = "— " + log.origin + ' ';
  const model::Hash key_hash = model::sha256({log.origin, "\n\x05", model::from_base64(log.id)});
  const std::string_view key_id = model::view(key_hash).substr(0, 4);
  while (!lines.empty()) {
    const std::string_view line = take_until(lines, '\n');
    if (!line.starts_with(prefix)) continue;
    try {
      const std::string signature = model::from_base64(line.substr(prefix.size()));
      if (signature.starts_with(key_id)) return signature.substr(key_id.size());
    } catch (const Malformed&) {
      continue;
    }
  }
  throw Malformed{"the checkpoint has no signature by the log's key"};
}

void check_leaf_index(std::string_view extensions, std::uint64_t expected) {
  for (model::ByteReader reader{extensions}; !reader.empty();) {
    const bool is_index = reader.number(1) == 0;
    const std::string_view data = reader.prefixed(2);
    if (is_index && model::ByteReader{data}.number(5) != expected) {
      throw Malformed{fmt::format("the tile has another entry in the place of {}", expected)};
    }
  }
}

}  // namespace

std::string path(std::string_view level, std::uint64_t index, std::uint64_t width) {
  std::string groups = fmt::format("{:03}", index % 1000);
  for (index /= 1000; index > 0; index /= 1000) groups.insert(0, fmt::format("x{:03}/", index % 1000));
  return fmt::format("tile/{}/{}{}", level, groups, width == full_width ? "" : fmt::format(".p/{}", width));
}

model::TreeHead parse_checkpoint(std::string_view note, const model::LogInfo& log, const HeadVerifier& verifier) {
  if (take_until(note, '\n') != log.origin) throw Malformed{"the checkpoint is not from " + log.origin};
  const auto size = model::parse_unsigned(take_until(note, '\n'));
  if (!size) throw Malformed{"the checkpoint has no tree size"};
  const model::Hash root = model::to_hash(model::from_base64(take_until(note, '\n')));
  if (!take_until(note, '\n').empty()) throw Malformed{"the checkpoint has lines that its signature does not cover"};

  const std::string signature = find_signature(note, log);
  model::ByteReader reader{signature};
  const model::TreeHead head{.size = *size, .timestamp = reader.number(8), .root = root};
  verifier.verify(head, reader.rest());
  return head;
}

Leaves parse_data(std::string_view tile, model::Range wanted, Extras extras) {
  Leaves leaves;
  leaves.reserve(tile.size());
  model::ByteReader reader{tile};
  for (std::uint64_t index = wanted.begin - wanted.begin % full_width; index < wanted.end; ++index) {
    const std::string_view start = reader.rest();
    const TimestampedEntry entry = read_timestamped_entry(reader);
    const std::string_view extra = reader.rest();
    check_leaf_index(entry.extensions, index);
    if (entry.precertificate) reader.prefixed(3);  // the precertificate as submitted
    reader.prefixed(2);                            // its issuers' fingerprints
    if (index < wanted.begin) continue;
    leaves.add_timestamped_entry({start.begin(), extra.begin()});
    if (extras == Extras::keep) leaves.add_extra({extra.begin(), reader.rest().begin()});
  }
  return leaves;
}

}  // namespace weir::sources::ct::tiles
