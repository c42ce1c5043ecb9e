#pragma once

#include "sim/services/service.hpp"

namespace weir::sim {

struct Port {
  std::uint16_t number = 0;
  std::string transport = "tcp";
  std::string product;
  std::string version;
  std::vector<std::string> cves;
  std::string certificate_der;
  /// By CVE. The others have 7.5.
  std::map<std::string, double> cvss;
};

struct IndexedHost {
  std::string ip;
  std::vector<Port> ports;
  std::vector<std::string> names;
};

/// A name that was not put resolves into 198.51.100.0/24. An address there that was not put has nginx on 443/tcp, and
/// is in no search.
class Shodan : public Service {
 public:
  Shodan() : Service{{.calls = 1, .window = std::chrono::seconds{1}, .quota = 100}} {}

  void put(const std::string& ip, std::vector<Port> ports);
  void remove(const std::string& ip);
  /// With an empty `ip` the name does not resolve.
  void put_name(const std::string& host_name, const std::string& ip);

  [[nodiscard]] std::optional<IndexedHost> host(const std::string& ip) const;

 private:
  [[nodiscard]] net::Response answer(const Call& call) const override;
  [[nodiscard]] net::Response too_fast() const override;
  [[nodiscard]] net::Response quota_spent() const override;
  [[nodiscard]] std::optional<net::Response> refuse_key(const Call& call) const override;
  [[nodiscard]] bool is_paid(const Call& call) const override;

  [[nodiscard]] std::optional<IndexedHost> find(const std::string& ip) const;
  [[nodiscard]] net::Response look_up(const Call& call, const std::string& ip) const;
  [[nodiscard]] net::Response search(const Call& call, bool count_only) const;
  [[nodiscard]] net::Response resolve(const Call& call) const;
  [[nodiscard]] net::Response records(const Call& call, const std::string& domain) const;
  [[nodiscard]] net::Response account() const;

  std::map<std::string, std::vector<Port>> hosts_;
  std::map<std::string, std::string> names_;
};

/// The keyless summary of Shodan's hosts.
class InternetDb : public Service {
 public:
  explicit InternetDb(const Shodan& shodan)
      : Service{{.calls = 600, .window = std::chrono::minutes{1}}}, shodan_{shodan} {}

 private:
  [[nodiscard]] net::Response answer(const Call& call) const override;
  [[nodiscard]] net::Response too_fast() const override;

  const Shodan& shodan_;
};

}  // namespace weir::sim
