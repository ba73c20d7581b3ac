// The one way to refuse a number.
#pragma once

#include <format>
#include <optional>

#include "base/words.hpp"
#include "vacate/error.hpp"

namespace vacate {

/// `name` is as users write it. NaN is in no range.
template <class Number>
void check_range(std::string_view name, Number value, double least, double most) {
  const auto number = static_cast<double>(value);
  if (number >= least && number <= most) return;
  throw InputError(std::format("{} is {}: it must be from {} to {}", name,
                               std::integral<Number> ? std::to_string(value) : decimal(number),
                               decimal(least), decimal(most)));
}

/// An empty one is in every range.
template <class Number>
void check_range(std::string_view name, std::optional<Number> value, double least, double most) {
  if (value) check_range(name, *value, least, most);
}

}  // namespace vacate
