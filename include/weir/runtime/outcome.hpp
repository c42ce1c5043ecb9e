#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace weir::runtime {

/// How a record left a pipeline. Only `handed_back` leaves work for the source to offer again.
enum class Outcome : std::uint8_t { stored, duplicate, filtered, dead, handed_back };

inline constexpr std::array all_outcomes{Outcome::stored, Outcome::duplicate, Outcome::filtered, Outcome::dead,
                                         Outcome::handed_back};

constexpr std::string_view to_string(Outcome outcome) {
  constexpr std::array names{"stored", "duplicate", "filtered", "dead", "handed_back"};
  return names.at(static_cast<std::size_t>(outcome));
}

/// Records counted by outcome.
class Tally {
 public:
  std::uint64_t& operator[](Outcome outcome) { return counts_[static_cast<std::size_t>(outcome)]; }
  std::uint64_t operator[](Outcome outcome) const { return counts_[static_cast<std::size_t>(outcome)]; }

  Tally& operator+=(const Tally& other) {
    for (const Outcome outcome : all_outcomes) (*this)[outcome] += other[outcome];
    return *this;
  }

  [[nodiscard]] std::uint64_t total() const { return std::reduce(counts_.begin(), counts_.end()); }

 private:
  std::array<std::uint64_t, all_outcomes.size()> counts_{};
};

}  // namespace weir::runtime
