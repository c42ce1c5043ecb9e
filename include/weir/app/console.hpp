#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace weir::app {

/// The daemon's output. It is written on a thread of its own, so that a stalled reader stalls no work: the oldest
/// lines are dropped instead. Text is shown as text, whatever it holds.
class Console {
 public:
  enum class Level : std::uint8_t { info, warning, error };

  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  /// Writes what is queued, and clears the live line.
  ~Console();

  /// Someone is watching both standard output and standard error.
  [[nodiscard]] bool interactive() const;

  void log(Level level, std::string_view message);
  /// One line to standard output. The caller has made it safe to show.
  void print(std::string_view line);
  /// Replaces the line that stays at the bottom of a terminal.
  void show_live(std::string_view line);

  [[nodiscard]] std::size_t lines_dropped() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weir::app
