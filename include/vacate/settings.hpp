// What follows from a struct's `fields` (see options.hpp): setting its members from text or from a
// JSON file, and saving them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "vacate/options.hpp"
#include "vacate/record.hpp"

namespace vacate {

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
/// which an unknown name is an InputError; or it is a saved result (see provenance.hpp), whose
/// `settings` are read as far as they apply.
void read_settings(const std::filesystem::path& file, std::span<const Option> options);

}  // namespace vacate
