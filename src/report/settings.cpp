#include "vacate/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "vacate/error.hpp"

namespace vacate {
namespace {

[[noreturn]] void refuse(const Option& option, std::string_view word, std::string_view expected) {
  throw InputError(fmt::format("--{} takes {}, not '{}'", option.name, expected, word));
}

template <class Number>
bool read_number(const std::string& word, Number& number) {
  const char* end = word.data() + word.size();
  const auto result = std::from_chars(word.data(), end, number);
  return result.ec == std::errc{} && result.ptr == end;
}

template <class T>
T parse(const Option& option, const std::string& word) {
  T value{};
  if constexpr (std::same_as<T, bool>) {
    if (word != "true" && word != "false") refuse(option, word, "true or false");
    value = word == "true";
  } else if constexpr (std::integral<T>) {
    using Limits = std::numeric_limits<T>;
    if (!read_number(word, value)) {
      refuse(option, word,
             fmt::format("a whole number that fits {} {} bits", 8 * sizeof(T),
                         Limits::is_signed ? "signed" : "unsigned"));
    }
  } else if constexpr (std::floating_point<T>) {
    if (!read_number(word, value) || !std::isfinite(value)) refuse(option, word, "a number");
  } else {
    if (!option.choices.empty() && std::ranges::count(option.choices, word) == 0) {
      refuse(option, word, fmt::format("one of {}", fmt::join(option.choices, ", ")));
    }
    value = word;
  }
  return value;
}

struct Assign {
  const Option& option;
  std::span<const std::string> words;

  template <class T>
  void operator()(T* member) const {
    if (words.size() != 1) {
      throw InputError(fmt::format("--{} takes one value, not {}", option.name, words.size()));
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

Value Option::value() const {
  return std::visit([](const auto* pointer) { return Value(*pointer); }, member);
}

void Option::assign(std::span<const std::string> words) const {
  std::visit(Assign{*this, words}, member);
}

}  // namespace vacate
