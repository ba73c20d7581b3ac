// Records out to JSON, and records and settings in from it.

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/words.hpp"
#include "vacate/base/options.hpp"
#include "vacate/base/record.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const auto& scalar) const { return scalar; }
  Json operator()(const std::vector<Value>& values) const {
    Json array = Json::array();
    for (const Value& value : values) array.push_back(std::visit(*this, value.held()));
    return array;
  }
  Json operator()(const Record& record) const {
    Json object = Json::object();
    for (const auto& [key, value] : record.entries()) object[key] = std::visit(*this, value.held());
    return object;
  }
};

std::string dumped(const Json& json, int indent) {
  // A file's name need not be UTF-8.
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Value value_of(const Json& json, int depth) {
  constexpr int kDeepest = 32;
  if (depth > kDeepest) throw InputError("it nests too deeply");
  if (json.is_object()) {
    Record record;
    for (const auto& [key, item] : json.items()) record.set(key, value_of(item, depth + 1));
    return record;
  }
  if (json.is_array()) {
    std::vector<Value> values;
    for (const Json& item : json) values.push_back(value_of(item, depth + 1));
    return values;
  }
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.is_string() ? Value(json.get<std::string>()) : Value();
}

/// The words that would give an option this value on the command line.
std::vector<std::string> words_of(const std::string& name, const Json& value) {
  std::vector<std::string> words;
  // Iteration yields an array's items, a scalar once, and nothing for null.
  for (const Json& item : value) {
    if (value.is_object() || item.is_structured() || item.is_null()) {
      throw InputError(
          std::format("\"{}\" must be a number, a string, true, false or a list of strings", name));
    }
    words.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  }
  return words;
}

/// `word` is a path, or several with commas between. Each is put in the first folder that has it.
std::string located(const std::string& word, const Use& use, std::span<const fs::path> folders) {
  std::error_code unknown;
  for (const fs::path& folder : folders) {
    if (word.empty() || std::ranges::contains(use.names, word)) break;
    if (!fs::exists(folder / word, unknown)) continue;
    return fs::equivalent(folder, ".", unknown) ? word : (folder / word).string();
  }
  if (!word.contains(',') || fs::exists(word, unknown)) return word;
  std::vector<std::string> parts;
  for (std::string_view rest = word; !rest.empty();) {
    parts.push_back(located(std::string(trim(cut(rest, ','))), use, folders));
  }
  return joined(parts, ",");
}

Given given_by(const Json& document, std::span<const Option> options, const fs::path& folder) {
  if (!document.is_object()) {
    throw InputError(R"(expected a JSON object of options, such as {"people": 18})");
  }
  const bool saved_result = document.contains("version") && document.contains("settings");
  std::vector<fs::path> folders;
  if (saved_result && document.value("directory", Json()).is_string()) {
    folders.emplace_back(document["directory"].get<std::string>());
  }
  if (!folder.empty()) folders.push_back(folder);

  Given given;
  for (const auto& [name, value] : (saved_result ? document["settings"] : document).items()) {
    const auto option = std::ranges::find(options, name, &Option::name);
    if (option == options.end() && !saved_result) {
      throw InputError(std::format("\"{}\" is not an option here; --help lists them", name));
    }
    if (option == options.end() || (saved_result && option->use.writes)) continue;
    for (std::string& word : given[name] = words_of(name, value)) {
      if (option->use.reads) word = located(word, option->use, folders);
    }
  }
  return given;
}

}  // namespace

Record& Record::set(std::string_view key, Value value) {
  const auto entry = std::ranges::find(entries_, key, &std::pair<std::string, Value>::first);
  if (entry == entries_.end()) {
    entries_.emplace_back(key, std::move(value));
  } else {
    entry->second = std::move(value);
  }
  return *this;
}

Record& Record::merge(const Record& other) {
  for (const auto& [key, value] : other.entries_) set(key, value);
  return *this;
}

std::string Record::json(int indent) const { return dumped(ToJson{}(*this), indent); }

std::string to_json(const Value& value) { return dumped(std::visit(ToJson{}, value.held()), -1); }

Record read_record(const std::filesystem::path& file) {
  try {
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(file, unknown)) throw InputError("there is no such file");
    const Json document = Json::parse(std::ifstream(file), nullptr, /*allow_exceptions=*/false);
    if (!document.is_object()) throw InputError("it is not JSON, or is cut short");
    return std::get<Record>(value_of(document, 0).held());
  } catch (const InputError& error) {
    throw InputError(std::format("cannot read {}: {}; restore it", file.string(), error.what()));
  }
}

const Value& value_at(const Record& record, std::string_view path) {
  static const Value kNull;
  const std::size_t dot = path.find('.');
  for (const auto& [key, value] : record.entries()) {
    if (key != path.substr(0, dot)) continue;
    if (dot == std::string_view::npos) return value;
    const auto* inner = std::get_if<Record>(&value.held());
    return inner != nullptr ? value_at(*inner, path.substr(dot + 1)) : kNull;
  }
  return kNull;
}

double number_at(const Record& record, std::string_view path) {
  const Json json = std::visit(ToJson{}, value_at(record, path).held());
  return json.is_number() ? json.get<double>() : NAN;
}

std::string text_at(const Record& record, std::string_view path) {
  const Value& value = value_at(record, path);
  const auto* text = std::get_if<std::string>(&value.held());
  return text != nullptr ? *text : to_json(value);
}

Record record_at(const Record& record, std::string_view path) {
  const auto* inner = std::get_if<Record>(&value_at(record, path).held());
  return inner != nullptr ? *inner : Record();
}

void assign_settings(const Record& saved, std::span<const Option> options) {
  assign(given_by(ToJson{}(saved), options, {}), options);
}

void read_settings(const std::filesystem::path& file, std::span<const Option> options) {
  const Given given = given_in(file, options);
  try {
    assign(given, options);
  } catch (const InputError& error) {
    throw InputError(std::format("{}: {}", file.string(), error.what()));
  }
}

Given given_in(const std::filesystem::path& file, std::span<const Option> options) {
  std::ifstream in(file);
  if (!in || std::filesystem::is_directory(file)) {
    throw InputError(std::format("cannot read {}; give a JSON file of options", file.string()));
  }
  try {
    return given_by(Json::parse(in), options, file.parent_path());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(std::format("{} is not JSON ({}); write options as {{\"people\": 18}}",
                                 file.string(), message.substr(message.find(' ') + 1)));
  } catch (const InputError& error) {
    throw InputError(std::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace vacate
