// Keyword arguments that follow from a struct's `fields` (see vacate/options.hpp): the option
// `max-steps` is the keyword `max_steps`.
#pragma once

#include <string>

#include "module.hpp"
#include "vacate/base/options.hpp"
#include "vacate/trial.hpp"

namespace vacate::python {

/// Sets `options` from `keywords`. A keyword that names none of them is a TypeError.
void assign_keywords(const nb::dict& keywords, std::span<const Option> options);

/// The same, beside the room options and `config`, from which it makes the rooms' config.
RoomsConfig read_config(const nb::dict& keywords, std::span<const Option> options = {},
                        const PolicyMaker& policy = {});

/// What `help` and type checkers show of a function.
struct Manual {
  std::string signature;
  std::string text;
};

enum class Takes : bool { own_options, room_options_too };

/// `head` is the signature before the options, as in `evaluate(policy: str, *`.
Manual manual_of(std::string_view head, std::string_view result, std::string_view summary,
                 std::span<const Option> options, Takes takes = Takes::room_options_too);

nb::object to_python(const Value& value);

}  // namespace vacate::python
