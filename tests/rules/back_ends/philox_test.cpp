// The oracle's random numbers are Philox's, and its lazy keys are the keys of docs/model.md.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "oracle/draws.hpp"

namespace vacate::oracle {
namespace {

// The known-answer vectors published with Random123.
TEST(OracleDraws, PhiloxGivesThePublishedAnswers) {
  EXPECT_EQ(philox({0, 0, 0, 0}, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

constexpr Moment kMoment{7, 1, 2, 3};

std::uint64_t whole_key(int cell) {
  std::uint64_t key = 0;
  for (int bit = 0; bit < 64; ++bit) {
    const Words x = philox({1, 2, 3, 2U << 28 | (bit / 2) << 22 | cell / 64}, 7);
    key = key << 1 | (x[bit % 2 * 2 + cell % 64 / 32] >> cell % 32 & 1);
  }
  return key;
}

TEST(OracleDraws, HighestKeysAreThoseOfAFullSort) {
  std::vector<int> cells(200);
  std::iota(cells.begin(), cells.end(), 0);
  std::vector<int> sorted = cells;
  std::ranges::stable_sort(sorted, std::greater{}, whole_key);
  for (const int count : {0, 1, 17, 100, 199, 200}) {
    std::vector<int> tied = cells;
    std::vector<int> chosen;
    Keys(kMoment, Purpose::start).highest(tied, count, chosen);
    EXPECT_TRUE(std::ranges::is_permutation(chosen, std::span(sorted).first(count))) << count;
  }
}

TEST(OracleDraws, ThresholdsCompareTheFirst32Bits) {
  Keys keys(kMoment, Purpose::start);
  for (int cell = 0; cell < 200; ++cell) {
    EXPECT_FALSE(keys.below(cell, whole_key(cell) >> 32));
    EXPECT_TRUE(keys.below(cell, (whole_key(cell) >> 32) + 1));
    EXPECT_TRUE(keys.below(cell, threshold(1)));
  }
}

}  // namespace
}  // namespace vacate::oracle
