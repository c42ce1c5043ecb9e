#include "sim/keys.hpp"

#include <stdexcept>

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "weir/model/bytes.hpp"

namespace weir::sim {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error{"OpenSSL failed"};
}

template <class Write>
std::string capture(const Write& write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> bio{BIO_new(BIO_s_mem()), BIO_free};
  require(write(bio.get()) == 1);
  char* data = nullptr;
  const long size = BIO_get_mem_data(bio.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace

Key::Key() : key_{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free} { require(key_ != nullptr); }

std::string Key::public_der() const {
  return capture([this](BIO* bio) { return i2d_PUBKEY_bio(bio, key_.get()); });
}

std::string Key::sign(std::string_view message) const {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::string signature(128, '\0');
  std::size_t size = signature.size();
  require(EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) == 1 &&
          EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                         model::as_unsigned(message), message.size()) == 1);
  return signature.substr(0, size);
}

net::ServerIdentity make_identity(const std::string& names) {
  constexpr long day = 86400;
  const Key key;
  const std::unique_ptr<X509, decltype(&X509_free)> owner{X509_new(), X509_free};
  X509* certificate = owner.get();
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -day);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 30 * day);
  X509_NAME* subject = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(subject, "O", MBSTRING_ASC, model::as_unsigned("weir-sim"), -1, -1, 0);
  X509_set_issuer_name(certificate, subject);
  X509_set_pubkey(certificate, key.get());
  const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension{
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()), X509_EXTENSION_free};
  require(X509_add_ext(certificate, extension.get(), -1) == 1 && X509_sign(certificate, key.get(), EVP_sha256()) > 0);
  return {.chain_pem = capture([&](BIO* bio) { return PEM_write_bio_X509(bio, certificate); }),
          .key_pem = capture([&](BIO* bio) {
            return PEM_write_bio_PrivateKey(bio, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace weir::sim
