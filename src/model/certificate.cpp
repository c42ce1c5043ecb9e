#include "weir/model/certificate.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "weir/model/dns_name.hpp"
#include "weir/model/text.hpp"
#include "weir/model/x509.hpp"

namespace weir::model {
namespace {

void append_alternative_names(der::Reader fields, std::vector<std::string>& names) {
  fields.skip_if(der::boolean);
  for (der::Reader list = fields.enter(der::octet_string).enter(der::sequence); !list.empty();) {
    if (const der::Element name = list.next(); name.tag == der::dns_name) append_readings(name.content, names);
  }
}

void append_common_name(const der::Element& value, std::vector<std::string>& names) {
  const auto known = std::ssize(names);
  append_readings(der::to_text(value), names);
  names.erase(std::remove_if(names.begin() + known, names.end(), std::not_fn(is_host_name)), names.end());
}

}  // namespace

TbsCertificate::TbsCertificate(std::string_view tbs) : fields_{.whole = der::Reader{tbs}.next(der::sequence)} {
  der::Reader fields{fields_.whole.content};
  fields.skip_if(der::version);
  fields_.serial = fields.next(der::integer);
  fields_.algorithm = fields.next();
  fields_.issuer = fields.next();
  fields_.validity = fields.next();
  fields_.subject = fields.next();
  fields_.key = fields.next();
  fields_.tail = fields.rest();
}

TbsCertificate TbsCertificate::of_certificate(std::string_view certificate) {
  return TbsCertificate{der::Reader{certificate}.next(der::sequence).content};
}

void TbsCertificate::read_names(CertificateNames& out) const {
  out.names.clear();
  out.damage.clear();
  const auto read_part = [&](std::string_view part, const auto& read) {
    if (const auto damage = tolerate(read)) out.damage = std::string{part} + ": " + *damage;
  };
  const auto read_extension = [&](std::string_view oid, const der::Reader& fields, std::string_view /*whole*/) {
    if (oid != alternative_names_oid) return;
    read_part("alternative names", [&] { append_alternative_names(fields, out.names); });
  };
  read_part("extensions", [&] { for_each_extension_in_tail(fields_.tail, read_extension); });
  read_part("subject", [&] {
    for_each_attribute(fields_.subject, [&](const der::Element& type, const der::Element& value) {
      if (type.content == common_name_oid) append_common_name(value, out.names);
    });
  });
}

Certificate TbsCertificate::describe(const std::vector<std::string>& names) const {
  Certificate certificate{.tbs_sha256 = issuance_hash(),
                          .serial = std::string{fields_.serial.content},
                          .key_sha256 = sha256({fields_.key.whole})};
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    if (seen.insert(name).second) certificate.names.push_back(name);
  }
  // A damaged issuer or date is no reason to lose the certificate.
  std::string issuer;
  tolerate([&] {
    for_each_attribute(fields_.issuer, [&](const der::Element& type, const der::Element& value) {
      issuer += (issuer.empty() ? "" : ", ") + der::to_object_name(type) + '=' + der::to_text(value);
    });
  });
  certificate.issuer = printable(issuer);
  tolerate([&] {
    der::Reader times{fields_.validity.content};
    certificate.not_before = der::to_unix_time(times.next());
    certificate.not_after = der::to_unix_time(times.next());
  });
  return certificate;
}

Hash TbsCertificate::issuance_hash() const {
  std::string content{fields_.whole.content.substr(0, fields_.whole.content.size() - fields_.tail.size())};
  try {
    for (der::Reader tail{fields_.tail}; !tail.empty();) {
      const der::Element field = tail.next();
      if (field.tag != der::extensions) {
        content += field.whole;
        continue;
      }
      std::string kept;
      for_each_extension(field, [&](std::string_view oid, const der::Reader& /*fields*/, std::string_view whole) {
        if (oid != sct_list_oid && oid != poison_oid) kept += whole;
      });
      if (!kept.empty()) content += der::encode(der::extensions, der::encode(der::sequence, kept));
    }
  } catch (const Malformed&) {
    return sha256({fields_.whole.whole});
  }
  return sha256({der::encode(der::sequence, content)});
}

}  // namespace weir::model
