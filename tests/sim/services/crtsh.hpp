#pragma once

#include "sim/services/service.hpp"

namespace weir::sim {

struct PastCertificate {
  std::vector<std::string> names;
  std::string issuer;
  std::string serial_hex;
};

/// Each certificate was issued 30 days before it was put, for 90 days.
class CrtSh : public Service {
 public:
  CrtSh() : Service{{.calls = 5, .window = std::chrono::minutes{1}}} {}

  /// Replaces the one with the same serial and issuer.
  void put(PastCertificate certificate);
  void remove(const std::string& serial_hex);

 private:
  struct Logged {
    PastCertificate certificate;
    std::uint64_t id = 0;
    std::chrono::sys_days issued;
  };

  [[nodiscard]] net::Response answer(const Call& call) const override;
  [[nodiscard]] net::Response too_fast() const override;

  /// By serial and issuer.
  std::map<std::pair<std::string, std::string>, Logged> certificates_;
  /// Real ids have outgrown 32 bits.
  std::uint64_t next_id_ = 9'000'000'000;
};

}  // namespace weir::sim
