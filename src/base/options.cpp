#include "vacate/base/options.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/words.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

[[noreturn]] void refuse(const Option& option, std::string_view word, std::string_view expected) {
  throw InputError(std::format("--{} takes {}, not '{}'", option.name, expected, word));
}

template <class T>
T parse(const Option& option, const std::string& word) {
  if constexpr (std::same_as<T, bool>) {
    if (word != "true" && word != "false") refuse(option, word, "true or false");
    return word == "true";
  } else if constexpr (std::integral<T>) {
    if (const std::optional<T> number = number_in<T>(word)) return *number;
    refuse(option, word,
           std::format("a whole number that fits {} {} bits", 8 * sizeof(T),
                       std::is_signed_v<T> ? "signed" : "unsigned"));
  } else if constexpr (std::floating_point<T>) {
    const T number = number_in<T>(word).value_or(NAN);
    if (!std::isfinite(number)) refuse(option, word, "a number");
    return number;
  } else {
    if (!option.choices.empty() && !std::ranges::contains(option.choices, word)) {
      refuse(option, word, "one of " + joined(option.choices, ", "));
    }
    return word;
  }
}

struct Assign {
  const Option& option;
  std::span<const std::string> words;

  template <class T>
  void operator()(T* member) const {
    if (words.size() != 1) {
      throw InputError(std::format("--{} takes one value, not {}", option.name, words.size()));
    }
    *member = parse<T>(option, words[0]);
  }
  template <class T>
  void operator()(std::optional<T>* member) const {
    std::optional<T> value;
    if (!words.empty()) (*this)(&value.emplace());
    *member = value;
  }
  void operator()(std::vector<std::string>* member) const {
    std::vector<std::string> values;
    for (const std::string& word : words) values.push_back(parse<std::string>(option, word));
    *member = values;
  }
};

}  // namespace

Use Use::input(Choices names) {
  Use use;
  use.reads = true;
  use.names = std::move(names);
  return use;
}

Use Use::output() {
  Use use;
  use.writes = true;
  return use;
}

Use Use::instead_of(std::string_view option) {
  Use use;
  use.rival = option;
  return use;
}

void assign(const Given& given, std::span<const Option> options) {
  for (const Option& option : options) {
    const auto words = given.find(option.name);
    if (words == given.end()) continue;
    option.assign(words->second);
    const auto rival = std::ranges::find(options, option.use.rival, &Option::name);
    if (!words->second.empty() && rival != options.end() && !given.contains(rival->name)) {
      rival->assign({});
    }
  }
}

Value Option::value() const {
  return std::visit([](const auto* pointer) { return Value(*pointer); }, member);
}

void Option::assign(std::span<const std::string> words) const {
  std::visit(Assign{*this, words}, member);
}

}  // namespace vacate
