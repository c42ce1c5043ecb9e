#pragma once

#include <ostream>
#include <string_view>
#include <utility>

namespace weir::model {

/// Streams a JSON array. Unless `close` is called it stays open, so output that an error cut short is not valid JSON.
class JsonArrayWriter {
 public:
  explicit JsonArrayWriter(std::ostream& out) : out_{out} {}

  void write_element(std::string_view json_text) { out_ << (std::exchange(is_empty_, false) ? '[' : ',') << json_text; }
  void close() { out_ << (is_empty_ ? "[]" : "]"); }

 private:
  std::ostream& out_;
  bool is_empty_ = true;
};

}  // namespace weir::model
