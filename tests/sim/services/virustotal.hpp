#pragma once

#include "sim/services/service.hpp"

namespace weir::sim {

/// An address that was not put has no detections. A domain, URL or hash that was not put is unknown, and gets 404.
class VirusTotal : public Service {
 public:
  VirusTotal() : Service{{.calls = 4, .window = std::chrono::minutes{1}, .quota = 500}} {}

  /// `subject` is a domain, an address, a URL or a file's hash.
  void put(const std::string& subject, unsigned malicious);
  void remove(const std::string& subject);
  /// How many resolutions each domain and address has, and how many subdomains each domain.
  void set_related(std::size_t count);

 private:
  [[nodiscard]] net::Response answer(const Call& call) const override;
  [[nodiscard]] net::Response too_fast() const override;
  [[nodiscard]] std::optional<net::Response> refuse_key(const Call& call) const override;

  [[nodiscard]] unsigned detections(const std::string& subject) const;
  [[nodiscard]] net::Response host(const Call& call, std::string_view rest, bool by_address) const;
  [[nodiscard]] net::Response related(const Call& call, const std::string& subject, bool subdomains) const;
  [[nodiscard]] net::Response url(const Call& call, std::string_view id) const;
  [[nodiscard]] net::Response file(const Call& call, const std::string& hash) const;

  std::map<std::string, unsigned> detections_;
  std::size_t related_ = 3;
};

}  // namespace weir::sim
