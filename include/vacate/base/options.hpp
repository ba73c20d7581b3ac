// How an option is declared once. A struct of options lists its members in `fields`:
//
//   static void fields(auto& self, auto&& field) {
//     field("max-steps", self.max_steps, "Steps after which an episode is truncated");
//   }
//
// The command line, the config file and the saved run all follow from that list. A member is a
// bool, an integer, a double, a string, an optional of one of those, or a vector of strings.
// `field` takes an optional fourth argument: the `Choices` that a string must be one of, or a
// `Use`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "vacate/base/record.hpp"

namespace vacate {

using Choices = std::vector<std::string_view>;

/// What else there is to know about an option.
struct Use {
  Use() = default;
  Use(Choices allowed) : choices(std::move(allowed)) {}
  /// It names files or folders to read, unless it is one of `names`.
  static Use input(Choices names = {});
  /// It says where or whether to write, so a saved result never passes it on.
  static Use output();
  /// Giving it clears what a config or a default had for that option.
  static Use instead_of(std::string_view option);

  Choices choices;
  bool reads = false;
  bool writes = false;
  Choices names;
  std::string_view rival;
};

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
  Use use;

  [[nodiscard]] Value value() const;
  /// Sets the member from a command line's words: one, or any number for a vector.
  void assign(std::span<const std::string> words) const;
};

template <class Options>
std::vector<Option> options_of(Options& options) {
  std::vector<Option> list;
  Options::fields(options, [&](std::string_view name, auto& member, std::string_view help,
                               const Use& use = {}) {
    list.push_back({std::string(name),
                    &member,
                    std::string(help),
                    {use.choices.begin(), use.choices.end()},
                    use});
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

/// Words for some options, from one source such as a command line.
using Given = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Sets those options over what they were. A name that none of them has is skipped.
void assign(const Given& given, std::span<const Option> options);

/// What a JSON file gives those options. The file is an object of option names and values, in which
/// an unknown name is an InputError; or it is a saved result (see `provenance`), whose `settings`
/// are read as far as they apply, without its outputs. An input's path is taken from where that
/// result was made, or else from the file's folder, if it exists there.
Given given_in(const std::filesystem::path& file, std::span<const Option> options);

/// Sets them.
void read_settings(const std::filesystem::path& file, std::span<const Option> options);
/// The same, from such a file's contents.
void assign_settings(const Record& saved, std::span<const Option> options);

}  // namespace vacate
