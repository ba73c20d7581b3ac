// Named values that are printed or saved as JSON, and read back.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace vacate {

class Value;

/// A JSON object whose keys keep their order.
class Record {
 public:
  /// Adds the key, or replaces its value.
  Record& set(std::string_view key, Value value);
  /// Sets every key of `other`.
  Record& merge(const Record& other);

  [[nodiscard]] const std::vector<std::pair<std::string, Value>>& entries() const {
    return entries_;
  }
  /// Indented by so many spaces; a negative `indent` gives one line.
  [[nodiscard]] std::string json(int indent = 2) const;

 private:
  std::vector<std::pair<std::string, Value>> entries_;
};

/// Anything that JSON can hold. An empty optional, and a number that is not finite, are null.
class Value {
 public:
  using Held = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string,
                            std::vector<Value>, Record>;

  Value() = default;
  Value(bool flag) : held_(flag) {}
  Value(std::signed_integral auto number) : held_(std::int64_t{number}) {}
  Value(std::unsigned_integral auto number) : held_(std::uint64_t{number}) {}
  Value(double number) : held_(number) {}
  Value(std::string text) : held_(std::move(text)) {}
  Value(std::string_view text) : held_(std::string(text)) {}
  Value(const char* text) : held_(std::string(text)) {}
  Value(Record record) : held_(std::move(record)) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  template <class T>
  Value(const std::vector<T>& values) : held_(std::vector<Value>(values.begin(), values.end())) {}

  [[nodiscard]] const Held& held() const { return held_; }

 private:
  Held held_;
};

/// A file that is not a JSON object is an InputError.
Record read_record(const std::filesystem::path& file);

/// The value at a path of keys such as `plan.name`; null if there is none.
const Value& value_at(const Record& record, std::string_view path);
/// NaN unless that value is a number.
double number_at(const Record& record, std::string_view path);
/// A string as it is, and anything else as JSON.
std::string text_at(const Record& record, std::string_view path);
/// Empty unless that value is a record.
Record record_at(const Record& record, std::string_view path);

/// On one line.
std::string to_json(const Value& value);

/// Of the library.
std::string_view version();

}  // namespace vacate
