#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace weir::test {

/// Stands between a daemon and a private server, and breaks connections at chosen statements.
class PostgresProxy {
 public:
  enum class Loss : std::uint8_t { none, request, reply };

  struct Trap {
    /// It springs on the text `at`, in a transaction that has sent the text `within` by then.
    std::string within;
    std::string at;
    Loss loss = Loss::none;
    int times = 1;
    /// Called on the proxy's thread, before the statement goes on.
    std::function<void()> sprung;
  };

  explicit PostgresProxy(const std::string& server_url);
  PostgresProxy(const PostgresProxy&) = delete;
  PostgresProxy& operator=(const PostgresProxy&) = delete;
  ~PostgresProxy();

  [[nodiscard]] std::string url() const;
  /// Replaces the earlier trap.
  void set(Trap trap);
  [[nodiscard]] bool trap_is_spent() const;

 private:
  class Parts;
  std::string server_url_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weir::test
