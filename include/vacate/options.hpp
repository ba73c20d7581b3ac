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

#include <initializer_list>
#include <string_view>

namespace vacate {

using Choices = std::initializer_list<std::string_view>;

}  // namespace vacate
