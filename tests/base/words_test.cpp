#include "base/words.hpp"

#include <gtest/gtest.h>

namespace vacate {
namespace {

TEST(Decimal, HasAnExponentOnlyWherePeopleWriteOne) {
  EXPECT_EQ(decimal(100'000), "100000");
  EXPECT_EQ(decimal(-0.0005), "-0.0005");
  EXPECT_EQ(decimal(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(decimal(0), "0");
  EXPECT_EQ(decimal(1e30), "1e+30");
}

}  // namespace
}  // namespace vacate
