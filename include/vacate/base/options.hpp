// How an option is declared once. A struct of options lists its members in `fields`:
//
//   static void fields(auto& self, auto&& field) {
//     field("max-steps", self.max_steps, "Steps after which an episode is truncated");
//   }
//
// The command line, the config file and the saved run all follow from that list. A member is a
// bool, an integer, a double, a string, an optional of one of those, or a vector of strings.
// `field` takes an optional fourth argument: the `Choices` that a string must be one of.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "vacate/base/record.hpp"

namespace vacate {

using Choices = std::vector<std::string_view>;

/// One declared member. It points into the struct that it came from.
struct Option {
  template <class... T>
  using PointerTo = std::variant<T*..., std::optional<T>*..., std::vector<std::string>*>;
  using Member =
      PointerTo<bool, int, std::int64_t, std::uint32_t, std::uint64_t, double, std::string>;

  std::string name;
  Member member;
  std::string help;
  std::vector<std::string> choices;  ///< empty when any string will do

  [[nodiscard]] Value value() const;
  /// Sets the member from a command line's words: one, or any number for a vector.
  void assign(std::span<const std::string> words) const;
};

template <class Options>
std::vector<Option> options_of(Options& options) {
  std::vector<Option> list;
  Options::fields(options, [&](std::string_view name, auto& member, std::string_view help,
                               Choices choices = {}) {
    list.push_back(
        {std::string(name), &member, std::string(help), {choices.begin(), choices.end()}});
  });
  return list;
}

/// Every member of `options`, under its option's name.
template <class Options>
Record settings_of(Options options) {
  Record settings;
  for (const Option& option : options_of(options)) settings.set(option.name, option.value());
  return settings;
}

/// Sets the options that a JSON file names. The file is an object of option names and values, in
/// which an unknown name is an InputError; or it is a saved result (see `provenance`), whose
/// `settings` are read as far as they apply.
void read_settings(const std::filesystem::path& file, std::span<const Option> options);

/// The same, from such a file's contents.
void assign_settings(const Record& saved, std::span<const Option> options);

}  // namespace vacate
