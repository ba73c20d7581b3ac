// The fixture that runs a test on every back end.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "vacate/rooms.hpp"

namespace vacate::test {

/// Whether VACATE_TEST_LIGHT is set: kernels that run on the host get few rooms and steps.
bool light();

/// A plan from rows of `#` wall, `E` exit, `.` floor, `P` person and `*` fire.
Plan drawn(std::initializer_list<std::string_view> rows);
/// Floor all over, with an exit in the top left corner.
Plan open_hall(int rows, int cols);

/// The parameter is `avx512`, `avx2`, `portable` or `cuda`. One that is not at hand is skipped.
class OnBackEnd : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  /// `config`, on this back end.
  [[nodiscard]] RoomsConfig here(RoomsConfig config) const;
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] Simd simd() const { return simd_; }

 private:
  Device device_;
  Simd simd_ = Simd::best;
};

/// For tests that take very many steps or very much memory.
class OnFastBackEnd : public OnBackEnd {
 protected:
  void SetUp() override;
};

#define VACATE_ON_EVERY_BACK_END(Suite, Fixture)                                           \
  class Suite : public Fixture {};                                                         \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("avx512", "avx2", "portable", "cuda"), \
                           [](const auto& back_end) { return back_end.param; })

}  // namespace vacate::test
