#include "weir/model/bytes.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include <boost/algorithm/hex.hpp>
#include <openssl/evp.h>

namespace weir::model {
namespace {

unsigned char* writable(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

}  // namespace

Hash to_hash(std::string_view bytes) {
  Hash hash;
  if (bytes.size() != hash.size()) throw Malformed{"a hash is not 32 bytes long"};
  std::ranges::copy(bytes, hash.begin());
  return hash;
}

Hash sha256(std::initializer_list<std::string_view> parts) {
  // Looking the algorithm up costs more than hashing an entry, so it is done once.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  Hash hash;
  bool ok = EVP_DigestInit_ex2(context.get(), algorithm, nullptr) == 1;
  for (const std::string_view part : parts) ok = ok && EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1;
  if (!ok || EVP_DigestFinal_ex(context.get(), writable(hash.data()), nullptr) != 1) {
    throw std::runtime_error{"OpenSSL cannot compute SHA-256"};
  }
  return hash;
}

std::string to_hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  boost::algorithm::hex_lower(bytes, text.begin());
  return text;
}

std::string from_hex(std::string_view text) {
  std::string bytes;
  try {
    boost::algorithm::unhex(text, std::back_inserter(bytes));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw Malformed{"invalid hexadecimal"};
  }
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(writable(text.data()), as_unsigned(bytes), static_cast<int>(bytes.size()));
  return text;
}

void append_from_base64(std::string_view text, std::string& out) {
  const std::size_t start = out.size();
  const std::size_t padded_size = text.size() / 4 * 3;
  out.resize(start + padded_size + 3);
  const int decoded = EVP_DecodeBlock(writable(&out[start]), as_unsigned(text), static_cast<int>(text.size()));
  if (text.size() % 4 != 0 || std::cmp_not_equal(decoded, padded_size)) throw Malformed{"invalid base64"};
  const std::size_t padding = (text.ends_with('=') ? 1U : 0U) + (text.ends_with("==") ? 1U : 0U);
  out.resize(start + padded_size - padding);
}

std::string from_base64(std::string_view text) {
  std::string bytes;
  append_from_base64(text, bytes);
  return bytes;
}

void append_big_endian(std::uint64_t value, std::size_t width, std::string& out) {
  while (width-- > 0) out.push_back(static_cast<char>(value >> (8 * width)));
}

}  // namespace weir::model
