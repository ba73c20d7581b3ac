// The policy that comes with the library. docs/training.md has the command that trained it.
#pragma once

#include <string_view>

namespace vacate {

/// The bytes of a safetensors file, for the network of `general_recipe`.
std::string_view general_weights();

}  // namespace vacate
