// Saved records, read back.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "vacate/record.hpp"

namespace vacate {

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

}  // namespace vacate
