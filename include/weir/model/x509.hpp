#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weir/model/bytes.hpp"
#include "weir/model/der.hpp"

/// Walks over the lists in a certificate. They throw `Malformed`.
namespace weir::model {

inline constexpr std::string_view common_name_oid = "\x55\x04\x03";
inline constexpr std::string_view alternative_names_oid = "\x55\x1d\x11";
inline constexpr std::string_view sct_list_oid = "\x2b\x06\x01\x04\x01\xd6\x79\x02\x04\x02";
inline constexpr std::string_view poison_oid = "\x2b\x06\x01\x04\x01\xd6\x79\x02\x04\x03";

/// Logs hold certificates that are damaged in part. `read` keeps what it had found before the damage, and this
/// returns what was wrong, if anything.
template <class Read>
std::optional<std::string> tolerate(const Read& read) {
  try {
    read();
  } catch (const Malformed& error) {
    return error.what();
  }
  return std::nullopt;
}

/// Calls `visit(type, value)` for each attribute of a distinguished name.
template <class Visit>
void for_each_attribute(const der::Element& name, const Visit& visit) {
  for (der::Reader sets{name.content}; !sets.empty();) {
    for (der::Reader attributes = sets.enter(der::set); !attributes.empty();) {
      der::Reader attribute = attributes.enter(der::sequence);
      const der::Element type = attribute.next(der::object_id);
      visit(type, attribute.next());
    }
  }
}

/// Calls `visit(oid, fields after the oid, whole extension)` for each extension in an extensions block.
template <class Visit>
void for_each_extension(const der::Element& block, const Visit& visit) {
  for (der::Reader list = der::Reader{block.content}.enter(der::sequence); !list.empty();) {
    const der::Element extension = list.next(der::sequence);
    der::Reader fields{extension.content};
    const std::string_view oid = fields.next(der::object_id).content;
    visit(oid, fields, extension.whole);
  }
}

/// The same, for each extensions block among the fields that follow a certificate's key.
template <class Visit>
void for_each_extension_in_tail(std::string_view tail, const Visit& visit) {
  for (der::Reader fields{tail}; !fields.empty();) {
    if (const der::Element field = fields.next(); field.tag == der::extensions) for_each_extension(field, visit);
  }
}

}  // namespace weir::model
