// The ways in which a call can fail. None ends the process.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace vacate {

/// The caller's input is wrong. The message names the cause and the remedy; nothing was changed.
struct InputError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// A file could not be written. The others are whole.
struct WriteError : InputError {
  using InputError::InputError;
};

/// A CUDA call failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A signal stopped the work, which can go on later.
struct Interrupted : std::exception {
  int signal;
  std::string folder;  ///< where it is saved; empty if another process says that

  Interrupted(int number, std::string saved_in) : signal(number), folder(std::move(saved_in)) {}
};

}  // namespace vacate
