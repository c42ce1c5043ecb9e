#include <algorithm>
#include <set>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "support/scratch.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/text.hpp"
#include "weir/sources/ct/log_list.hpp"
#include "weir/sources/ct/merkle.hpp"
#include "weir/sources/ct/rfc6962.hpp"
#include "weir/sources/ct/tiles.hpp"

namespace weir::sources::ct {
namespace {

namespace fs = std::filesystem;
using model::from_base64;
using nlohmann::json;
using Names = std::set<std::string>;

class Recordings : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(test::recordings())) GTEST_SKIP() << "no recordings at " << test::recordings();
  }

  static std::string read(const fs::path& path) { return test::slurp(test::recordings() / "ct" / path); }
  static std::string read_base64(const fs::path& path) { return from_base64(model::trim(read(path))); }

  static std::vector<fs::path> files(const fs::path& folder, const std::string& name_part) {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator{test::recordings() / "ct" / folder}) {
      if (entry.is_regular_file() && entry.path().filename().string().contains(name_part))
        found.push_back(fs::absolute(entry));
    }
    return found;
  }
};

/// The names as OpenSSL's full parser finds them, spelled by the same rules. Nothing if it cannot read them.
std::optional<Names> openssl_names(std::string_view der) {
  const unsigned char* bytes = model::as_unsigned(der);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate{d2i_X509(nullptr, &bytes, std::ssize(der)), X509_free};
  if (!certificate) return std::nullopt;
  std::vector<std::string> names;
  const X509_NAME* subject = X509_get_subject_name(certificate.get());
  for (int i = -1; (i = X509_NAME_get_index_by_NID(subject, NID_commonName, i)) >= 0;) {
    unsigned char* text = nullptr;
    const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i)));
    if (size < 0) return std::nullopt;
    model::append_readings(std::string(text, text + size), names);
    OPENSSL_free(text);
  }
  std::erase_if(names, std::not_fn(model::is_host_name));
  for (int i = -1; (i = X509_get_ext_by_NID(certificate.get(), NID_subject_alt_name, i)) >= 0;) {
    const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> list{
        static_cast<GENERAL_NAMES*>(X509V3_EXT_d2i(X509_get_ext(certificate.get(), i))), GENERAL_NAMES_free};
    if (!list) return std::nullopt;
    for (int n = 0; n < sk_GENERAL_NAME_num(list.get()); ++n) {
      const GENERAL_NAME* name = sk_GENERAL_NAME_value(list.get(), n);
      if (name->type != GEN_DNS) continue;
      model::append_readings(std::string(name->d.dNSName->data, name->d.dNSName->data + name->d.dNSName->length),
                             names);
    }
  }
  return Names{names.begin(), names.end()};
}

Names walked_names(const model::TbsCertificate& tbs) {
  model::CertificateNames found;
  tbs.read_names(found);
  EXPECT_EQ(found.damage, "");
  return {found.names.begin(), found.names.end()};
}

/// A logged precertificate has the same names and the same issuance hash as the one that was submitted.
void expect_precertificate(std::string_view logged_tbs, std::string_view submitted) {
  EXPECT_EQ(walked_names(model::TbsCertificate{logged_tbs}), openssl_names(submitted));
  EXPECT_EQ(model::TbsCertificate{logged_tbs}.describe({}).tbs_sha256, model::sha256({logged_tbs}));
}

TEST_F(Recordings, TheWalkFindsOpenSslsNamesInEveryCertificate) {
  int compared = 0;
  for (const fs::path& file : files("certs", ".pem")) {
    SCOPED_TRACE(file);
    const std::unique_ptr<BIO, decltype(&BIO_free)> bio{BIO_new_file(file.c_str(), "r"), BIO_free};
    unsigned char* data = nullptr;
    for (long size = 0; PEM_bytes_read_bio(&data, &size, nullptr, PEM_STRING_X509, bio.get(), nullptr, nullptr) == 1;) {
      const std::string der(data, data + size);
      OPENSSL_free(data);
      const auto expected = openssl_names(der);
      if (!expected) continue;
      EXPECT_EQ(walked_names(model::TbsCertificate::of_certificate(der)), *expected);
      ++compared;
    }
  }
  RecordProperty("compared", compared);
  EXPECT_GT(compared, 1200);
}

TEST_F(Recordings, EntriesOfRfc6962LogsHaveOpenSslsNames) {
  const json entries = json::parse(read("rfc6962/live-2026-05/live_ct.json"));
  std::string page = json{{"entries", entries}}.dump();
  const Leaves leaves = rfc6962::parse_entries(page, 1000);
  ASSERT_EQ(leaves.size(), 40);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const TimestampedEntry entry = parse_leaf(leaves[i]);
    const std::string extra = from_base64(entries[i]["extra_data"].get<std::string>());
    if (entry.precertificate) {
      expect_precertificate(entry.der, model::ByteReader{extra}.prefixed(3));
    } else {
      EXPECT_EQ(walked_names(model::TbsCertificate::of_certificate(entry.der)), openssl_names(entry.der));
    }
  }
}

TEST_F(Recordings, DataTilesHashToTheirHashTilesAndHaveOpenSslsNames) {
  const auto check = [](const std::string& tile, model::Range range, const std::string& hashes) {
    const Leaves leaves = tiles::parse_data(tile, range);
    ASSERT_EQ(leaves.size(), range.size());
    model::ByteReader whole{tile};
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      if (!hashes.empty()) {
        EXPECT_EQ(model::view(leaf_hash(leaves[i])), hashes.substr(i * 32, 32));
      }
      whole.take(leaves[i].size() - 2);
      expect_precertificate(parse_leaf(leaves[i]).der, whole.prefixed(3));
      whole.prefixed(2);
    }
  };
  const fs::path log = "static/navigli2025h2";
  for (const auto& [index, width] :
       {std::pair<std::uint64_t, std::uint64_t>{0, 256}, {1, 256}, {2, 256}, {3, 256}, {3, 10}}) {
    const auto stored = [&](const char* level) { return read(log / tiles::path(level, index, width)); };
    check(stored("data"), {index * 256, (index * 256) + width}, stored("0"));
  }
  check(read("static/tesseract_example_tile"), {1024, 1280}, "");
}

TEST_F(Recordings, ArgonsHeadEntryAndProofsVerifyTogether) {
  const auto only = [](const char* name) { return read(files("rfc6962/argon2020", name).at(0)); };
  std::string body = read("rfc6962/argon2020/get-sth");
  const model::TreeHead head =
      rfc6962::parse_head(body, HeadVerifier{read_base64("rfc6962/argon2020/argon2020.key.b64")});
  const HeadVerifier later_key{read_base64("rfc6962/argon2024/argon2024.key.b64")};
  EXPECT_THROW(std::ignore = rfc6962::parse_head(body, later_key), model::Malformed);
  EXPECT_GT(rfc6962::parse_head(body = read("rfc6962/argon2024/get-sth.json"), later_key).size, 0);

  const model::Hash leaf = leaf_hash(rfc6962::parse_entries(body = only("get-entries"), 1)[0]);
  EXPECT_TRUE(check_inclusion(leaf, 10000, rfc6962::parse_proof(body = only("get-proof"), "audit_path"), head));
  const model::TreeHead earlier{.size = 3654490,
                                .root = model::to_hash(read_base64("rfc6962/argon2020/root-at-3654490.b64"))};
  EXPECT_TRUE(check_consistency(earlier, head, rfc6962::parse_proof(body = only("consistency"), "consistency")));
}

TEST_F(Recordings, CheckpointsVerify) {
  const auto checkpoints = files("static/checkpoints", ".checkpoint");
  EXPECT_EQ(checkpoints.size(), 7);
  for (const fs::path& file : checkpoints) {
    const std::string note = read(file);
    const std::string name = file.filename();
    const std::string key = read_base64(file.parent_path() / (name.substr(0, name.find('.')) + ".key.b64"));
    const model::LogInfo log{.id = model::to_base64(model::view(model::sha256({key}))),
                             .origin = note.substr(0, note.find('\n'))};
    EXPECT_GT(tiles::parse_checkpoint(note, log, HeadVerifier{key}).size, 100'000'000) << file;
  }
}

TEST_F(Recordings, LogListsParse) {
  for (const char* name :
       {"google_log_list", "google_all_logs_list", "apple_current_log_list", "crtsh_all_logs_list"}) {
    const LogList list = parse_log_list(read(fs::path{"loglist"} / (std::string{name} + ".json")));
    RecordProperty(name,
                   std::to_string(list.logs.size()) + " logs, " + std::to_string(list.problems.size()) + " problems");
    EXPECT_GT(list.logs.size(), 30) << name;
    EXPECT_THAT(list.problems, testing::IsEmpty()) << name;
  }
  const LogList list = parse_log_list(read("loglist/google_all_logs_list.json"));
  const auto sycamore = std::ranges::find(list.logs, "mon.sycamore.ct.letsencrypt.org/2026h2", &model::LogInfo::name);
  ASSERT_NE(sycamore, list.logs.end());
  const std::string note = read("static/checkpoints/sycamore2026h2.mldsa-line-removed.checkpoint");
  EXPECT_EQ(tiles::parse_checkpoint(note, *sycamore, HeadVerifier{sycamore->key}).size, 975308166);
}

bool accepts(const json& vector) try {
  // Some valid vectors use short strings for roots that are only compared.
  const auto hash = [](const json& text) { return model::to_hash(from_base64(text.get<std::string>())); };
  std::vector<model::Hash> proof;
  for (const json& node : vector["proof"]) proof.push_back(hash(node));
  if (vector.contains("leafIdx")) {
    return check_inclusion(hash(vector["leafHash"]), vector["leafIdx"], proof,
                           {.size = vector["treeSize"], .root = hash(vector["root"])})
        .has_value();
  }
  const bool same_size = vector["size1"] == vector["size2"];
  const auto root = [&](const json& text) { return same_size ? model::sha256({text.dump()}) : hash(text); };
  return check_consistency({.size = vector["size1"], .root = root(vector["root1"])},
                           {.size = vector["size2"], .root = root(vector["root2"])}, proof);
} catch (const model::Malformed&) {
  return false;
}

TEST_F(Recordings, MerkleVectorsGetTheirVerdicts) {
  const auto vectors = files("merkle", ".json");
  EXPECT_EQ(vectors.size(), 196);
  for (const fs::path& file : vectors) {
    const json vector = json::parse(read(file));
    EXPECT_NE(accepts(vector), vector["wantErr"].get<bool>()) << file;
  }
}

}  // namespace
}  // namespace weir::sources::ct
