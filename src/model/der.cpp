#include "weir/model/der.hpp"

#include <array>
#include <ctime>
#include <memory>

#include <openssl/asn1.h>
#include <openssl/err.h>
#include <openssl/objects.h>

#include "weir/model/bytes.hpp"

namespace weir::model::der {
namespace {

/// Decodes with one of OpenSSL's d2i functions, leaving its error queue clean for the TLS code on this thread.
template <class Object>
auto decode(Object* (*d2i)(Object**, const unsigned char**, long), void (*release)(Object*), const Element& element) {
  const unsigned char* bytes = as_unsigned(element.whole);
  std::unique_ptr<Object, void (*)(Object*)> object{d2i(nullptr, &bytes, std::ssize(element.whole)), release};
  if (!object) ERR_clear_error();
  return object;
}

}  // namespace

Element Reader::next() {
  constexpr unsigned error_bit = 0x80;
  constexpr unsigned indefinite_bit = 0x01;
  const unsigned char* content = as_unsigned(rest_);
  long length = 0;
  int number = 0;
  int tag_class = 0;
  const auto flags = static_cast<unsigned>(ASN1_get_object(&content, &length, &number, &tag_class, std::ssize(rest_)));
  if ((flags & (error_bit | indefinite_bit)) != 0) {
    ERR_clear_error();
    throw Malformed{"a DER element is cut short or has no definite length"};
  }
  const auto header = static_cast<std::size_t>(content - as_unsigned(rest_));
  const std::string_view whole = rest_.substr(0, header + static_cast<std::size_t>(length));
  rest_.remove_prefix(whole.size());
  return {.tag = static_cast<std::uint8_t>(whole.front()), .content = whole.substr(header), .whole = whole};
}

Element Reader::next(Tag expected) {
  const Element element = next();
  if (element.tag != expected) throw Malformed{"a DER element has an unexpected type"};
  return element;
}

void Reader::skip_if(Tag tag) {
  if (rest_.starts_with(static_cast<char>(tag))) next();
}

std::string encode(std::uint8_t tag, std::string_view content) {
  std::string out(1, static_cast<char>(tag));
  std::size_t width = 1;
  while (content.size() >> (8 * width) != 0) ++width;
  if (content.size() >= 0x80) append_big_endian(0x80 + width, 1, out);
  append_big_endian(content.size(), width, out);
  return out.append(content);
}

std::string to_text(const Element& element) {
  if (element.tag != V_ASN1_BMPSTRING && element.tag != V_ASN1_UNIVERSALSTRING && element.tag != V_ASN1_T61STRING) {
    return std::string{element.content};
  }
  const auto string = decode(d2i_ASN1_PRINTABLE, ASN1_STRING_free, element);
  unsigned char* utf8 = nullptr;
  const int length = string ? ASN1_STRING_to_UTF8(&utf8, string.get()) : -1;
  if (length < 0) {
    ERR_clear_error();
    return std::string{element.content};
  }
  std::string text(utf8, utf8 + length);
  OPENSSL_free(utf8);
  return text;
}

std::optional<std::int64_t> to_unix_time(const Element& element) {
  const auto time = decode(d2i_ASN1_TIME, ASN1_TIME_free, element);
  std::tm fields{};
  if (!time || ASN1_TIME_to_tm(time.get(), &fields) != 1) return std::nullopt;
  return timegm(&fields);
}

std::string to_object_name(const Element& element) {
  const auto object = decode(d2i_ASN1_OBJECT, ASN1_OBJECT_free, element);
  const int known = OBJ_obj2nid(object.get());
  return known == NID_undef ? to_object_numbers(element) : OBJ_nid2sn(known);
}

std::string to_object_numbers(const Element& element) {
  const auto object = decode(d2i_ASN1_OBJECT, ASN1_OBJECT_free, element);
  if (!object) return to_hex(element.content);
  std::array<char, 128> numbers{};
  OBJ_obj2txt(numbers.data(), numbers.size(), object.get(), 1);
  return numbers.data();
}

}  // namespace weir::model::der
