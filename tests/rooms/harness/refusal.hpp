// The check that bad input is refused with a message that names the cause.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "vacate/error.hpp"

namespace vacate::test {

inline testing::AssertionResult refused(const std::function<void()>& call,
                                        std::string_view cause = {}) {
  try {
    call();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find(cause) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "'" << error.what() << "' does not name " << cause;
  }
  return testing::AssertionFailure() << "it was accepted";
}

}  // namespace vacate::test
