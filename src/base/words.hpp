// Between text, and words and numbers. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <format>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace vacate {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Equal but for letter case.
constexpr bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

/// Removes from `text` everything through the first `stop`, and returns what came before it.
constexpr std::string_view cut(std::string_view& text, char stop) {
  const std::string_view head = text.substr(0, text.find(stop));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

/// The number that is all of `text`, blanks aside.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  text = trim(text);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// The items with `separator` between them, each written as `format` says.
template <std::ranges::input_range Items>
std::string joined(const Items& items, std::string_view separator,
                   std::format_string<const std::ranges::range_value_t<Items>&> format = "{}") {
  std::string text;
  for (std::string_view before; const auto& item : items) {
    text += std::exchange(before, separator);
    text += std::format(format, item);
  }
  return text;
}

/// The shortest digits that read back as `number`, without an exponent where people write none:
/// `std::format` alone turns 100000 into 1e+05.
std::string decimal(double number);

/// For a message: in quotes, shortened, and with whatever a terminal would obey escaped.
std::string quote(std::string_view text);

}  // namespace vacate
