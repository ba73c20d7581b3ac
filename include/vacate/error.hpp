// The two ways in which a call can fail. Neither ends the process.
#pragma once

#include <stdexcept>

namespace vacate {

/// The caller's input is wrong. The message names the cause and the remedy; nothing was changed.
struct InputError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// A CUDA call failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace vacate
