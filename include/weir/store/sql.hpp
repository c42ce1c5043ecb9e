#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weir::store {

/// The database could not do the work, through no fault of the data. The same work may succeed later.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A statement or a transaction exceeded its time limit. Less work may succeed.
class TimedOut : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

/// A parameter or a field in Postgres's text form, or NULL.
using Value = std::optional<std::string>;

/// Marks a parameter as `bytea`.
struct Bytes {
  std::string_view data;
};

/// An array literal.
class Array {
 public:
  void push(const Value& element);
  [[nodiscard]] std::string text() const { return '{' + elements_ + '}'; }

 private:
  std::string elements_;
};

/// Throws `runtime::Rejected` for text with a NUL, which libpq would silently cut there.
[[nodiscard]] Value to_sql(std::string_view text);
[[nodiscard]] Value to_sql(Bytes bytes);
[[nodiscard]] Value to_sql(std::integral auto number) { return std::to_string(number); }

template <class T>
[[nodiscard]] Value to_sql(const std::optional<T>& value) {
  return value ? to_sql(*value) : std::nullopt;
}

template <class T>
[[nodiscard]] Value to_sql(const std::vector<T>& elements) {
  Array array;
  for (const T& element : elements) array.push(to_sql(element));
  return array.text();
}

/// Rows as one array parameter for each column, for `unnest`.
template <std::size_t Width>
class Columns {
 public:
  template <class... Cells>
    requires(sizeof...(Cells) == Width)
  void add(const Cells&... cells) {
    std::size_t column = 0;
    (arrays_.at(column++).push(to_sql(cells)), ...);
    empty_ = false;
  }

  [[nodiscard]] bool empty() const { return empty_; }
  [[nodiscard]] const std::array<Array, Width>& arrays() const { return arrays_; }

 private:
  std::array<Array, Width> arrays_;
  bool empty_ = true;
};

class Row {
 public:
  explicit Row(std::vector<Value> fields) : fields_{std::move(fields)} {}

  [[nodiscard]] bool is_null(std::size_t column) const { return !fields_.at(column); }
  /// These throw for NULL.
  [[nodiscard]] const std::string& text(std::size_t column) const;
  [[nodiscard]] std::string bytes(std::size_t column) const;
  [[nodiscard]] bool flag(std::size_t column) const { return text(column) == "t"; }
  template <std::integral Number = std::int64_t>
  [[nodiscard]] Number number(std::size_t column) const {
    return static_cast<Number>(std::stoll(text(column)));
  }
  template <std::integral Number = std::int64_t>
  [[nodiscard]] std::optional<Number> get_optional_number(std::size_t column) const {
    return is_null(column) ? std::nullopt : std::optional{number<Number>(column)};
  }
  /// For a `text[]` column selected through `to_json`.
  [[nodiscard]] std::vector<std::string> get_strings(std::size_t column) const;

 private:
  std::vector<Value> fields_;
};

using Rows = std::vector<Row>;

class Transaction {
 public:
  virtual ~Transaction() = default;

  /// Runs one statement. A `Columns` argument fills as many parameters as it has columns.
  template <class... Arguments>
  Rows query(std::string_view sql, const Arguments&... arguments) {
    std::vector<Value> parameters;
    (bind(arguments, parameters), ...);
    return execute(sql, parameters);
  }

 private:
  /// Without parameters, `sql` may hold several statements.
  virtual Rows execute(std::string_view sql, std::span<const Value> parameters) = 0;

  template <class T>
  static void bind(const T& argument, std::vector<Value>& parameters) {
    parameters.push_back(to_sql(argument));
  }

  template <std::size_t Width>
  static void bind(const Columns<Width>& columns, std::vector<Value>& parameters) {
    for (const Array& array : columns.arrays()) parameters.emplace_back(array.text());
  }
};

}  // namespace weir::store
