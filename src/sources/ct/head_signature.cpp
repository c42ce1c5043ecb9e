#include "weir/sources/ct/head_signature.hpp"

#include <limits>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

namespace weir::sources::ct {

using model::as_unsigned;

HeadVerifier::HeadVerifier(std::string_view key) {
  const unsigned char* bytes = as_unsigned(key);
  key_.reset(d2i_PUBKEY(nullptr, &bytes, std::ssize(key)), EVP_PKEY_free);
  ERR_clear_error();
  if (!key_) throw model::Malformed{"the log's key is not a DER public key"};
}

void HeadVerifier::verify(const model::TreeHead& head, std::string_view signature) const {
  constexpr std::uint64_t sha256_code = 4;
  model::ByteReader reader{signature};
  const std::uint64_t hash_code = reader.number(1);
  reader.take(1);  // the signature's algorithm, which the key decides
  const std::string_view value = reader.prefixed(2);

  std::string message{'\0', '\1'};  // version 1, tree hash
  model::append_big_endian(head.timestamp, 8, message);
  model::append_big_endian(head.size, 8, message);
  message += model::view(head.root);

  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  const bool valid =
      hash_code == sha256_code && reader.empty() &&
      EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) == 1 &&
      EVP_DigestVerify(context.get(), as_unsigned(value), value.size(), as_unsigned(message), message.size()) == 1;
  ERR_clear_error();
  if (!valid) throw model::Malformed{"the tree head's signature is not valid"};
  if (head.size > std::numeric_limits<std::int64_t>::max()) throw model::Malformed{"the tree's size is out of range"};
}

}  // namespace weir::sources::ct
