#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "sim/simulator.hpp"

namespace weir::sim {

/// Ninety logs with the habits of the real operators. They gain 3,000 entries a second in all, and each issuance is
/// in about five of them.
class Ecosystem {
 public:
  struct Member {
    Log* log = nullptr;
    /// Entries a second; 0 for an idle log.
    std::uint64_t growth = 0;
    std::chrono::seconds head_interval{};
    /// Its heads come this much earlier than others', so that bursts do not coincide.
    std::chrono::seconds head_start{};
  };

  explicit Ecosystem(Simulator& simulator);

  /// Lets time pass: the logs grow, and sign the heads that fall due.
  void advance(std::chrono::seconds time);
  [[nodiscard]] bool has_just_signed(const Member& member) const;
  /// Has every log sign all that it holds.
  void sign_all() const;
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

 private:
  std::vector<Member> members_;
  std::chrono::seconds age_{};
};

}  // namespace weir::sim
