// Records out to JSON and settings in from it: the only file that includes the JSON library.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "vacate/error.hpp"
#include "vacate/record.hpp"
#include "vacate/settings.hpp"

namespace vacate {
namespace {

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

/// The words that would give an option this value on the command line.
std::vector<std::string> words_of(const std::string& name, const Json& value) {
  std::vector<std::string> words;
  // Iteration yields an array's items, a scalar once, and nothing for null.
  for (const Json& item : value) {
    if (value.is_object() || item.is_structured() || item.is_null()) {
      throw InputError(
          fmt::format("\"{}\" must be a number, a string, true, false or a list of strings", name));
    }
    words.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  }
  return words;
}

void assign_all(const Json& document, std::span<const Option> options) {
  if (!document.is_object()) {
    throw InputError(R"(expected a JSON object of options, such as {"people": 18})");
  }
  const bool saved_result = document.contains("version") && document.contains("settings");
  for (const auto& [name, value] : (saved_result ? document["settings"] : document).items()) {
    const auto option = std::ranges::find(options, name, &Option::name);
    if (option != options.end()) {
      option->assign(words_of(name, value));
    } else if (!saved_result) {
      throw InputError(fmt::format("\"{}\" is not an option here; --help lists them", name));
    }
  }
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

std::string Record::json(int indent) const {
  // A file's name need not be UTF-8.
  return ToJson{}(*this).dump(indent, ' ', false, Json::error_handler_t::replace);
}

void read_settings(const std::filesystem::path& file, std::span<const Option> options) {
  std::ifstream in(file);
  if (!in || std::filesystem::is_directory(file)) {
    throw InputError(fmt::format("cannot read {}; give a JSON file of options", file.string()));
  }
  try {
    assign_all(Json::parse(in), options);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("{} is not JSON ({}); write options as {{\"people\": 18}}",
                                 file.string(), message.substr(message.find(' ') + 1)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace vacate
