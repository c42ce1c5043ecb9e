#include "weir/app/console.hpp"

#include <array>
#include <cstdio>
#include <string>

#include <spdlog/async.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "weir/model/text.hpp"

namespace weir::app {
namespace {

constexpr std::size_t queue_lines = 8192;
constexpr std::string_view erase_line = "\r\x1b[K";

void write_to(std::FILE* stream, std::string_view text) {
  // There is nowhere left to report a failure.
  std::ignore = std::fwrite(text.data(), 1, text.size(), stream);
  std::ignore = std::fflush(stream);
}

/// Serves the three loggers, which it tells apart by name, so that lines never run into the live one.
class Screen final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string text{message.payload.begin(), message.payload.end()};
    if (!live_.empty()) write_to(stderr, erase_line);
    if (message.logger_name == "live") {
      live_ = text;
    } else if (message.logger_name == "data") {
      write_to(stdout, text + '\n');
    } else {
      spdlog::memory_buf_t line;
      formatter_->format(message, line);
      write_to(stderr, {line.data(), line.size()});
    }
    if (!live_.empty()) write_to(stderr, live_.substr(0, width() - 1));
  }

  void flush_() override {}

 private:
  /// A line that wrapped could not be erased.
  static std::size_t width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  }

  std::string live_;
};

}  // namespace

struct Console::Parts {
  std::shared_ptr<spdlog::logger> make_logger(const char* name) const {
    return std::make_shared<spdlog::async_logger>(name, screen, writer, spdlog::async_overflow_policy::overrun_oldest);
  }

  bool interactive = isatty(STDOUT_FILENO) == 1 && isatty(STDERR_FILENO) == 1;
  std::shared_ptr<Screen> screen = std::make_shared<Screen>();
  std::shared_ptr<spdlog::details::thread_pool> writer = std::make_shared<spdlog::details::thread_pool>(queue_lines, 1);
  std::shared_ptr<spdlog::logger> log = make_logger("log");
  std::shared_ptr<spdlog::logger> data = make_logger("data");
  std::shared_ptr<spdlog::logger> live = make_logger("live");
};

Console::Console() : parts_{std::make_unique<Parts>()} {
  parts_->screen->set_formatter(std::make_unique<spdlog::pattern_formatter>(
      interactive() ? "%H:%M:%S %l: %v" : "%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc));
}

Console::~Console() { show_live({}); }

bool Console::interactive() const { return parts_->interactive; }

void Console::log(Level level, std::string_view message) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  parts_->log->log(levels.at(static_cast<std::size_t>(level)), "{}", model::printable(message));
}

void Console::print(std::string_view line) { parts_->data->info("{}", line); }

void Console::show_live(std::string_view line) {
  if (interactive()) parts_->live->info("{}", line);
}

std::size_t Console::lines_dropped() const { return parts_->writer->overrun_counter(); }

}  // namespace weir::app
