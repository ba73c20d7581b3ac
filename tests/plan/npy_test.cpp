#include <gtest/gtest.h>

#include "expect.hpp"

namespace vacate::test {
namespace {

template <class T>
std::string npy(const std::string& type, const std::string& shape, const std::vector<T>& values,
                bool by_column = false) {
  const std::string header = "{'descr': '" + type +
                             "', 'fortran_order': " + (by_column ? "True" : "False") +
                             ", 'shape': (" + shape + "), }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

template <class T>
void expect_codes(const std::string& kind) {
  const std::vector<T> values{0, 100, static_cast<T>(std::is_signed_v<T> ? -1 : 255)};
  EXPECT_EQ(decoded(npy('<' + kind + std::to_string(sizeof(T)), "1, 3", values),
                    {{"0=floor,100=exit", std::is_signed_v<T> ? "-1=wall" : "255=wall"}}),
            ".E#\n")
      << kind << sizeof(T);
}

TEST(Npy, ReadsEveryWidthOfNumber) {
  expect_codes<std::int8_t>("i");
  expect_codes<std::int16_t>("i");
  expect_codes<std::int32_t>("i");
  expect_codes<std::int64_t>("i");
  expect_codes<std::uint8_t>("u");
  expect_codes<std::uint16_t>("u");
  expect_codes<std::uint32_t>("u");
  expect_codes<std::uint64_t>("u");
  expect_codes<float>("f");
  expect_codes<double>("f");
  expect_codes<long double>("f");
}

TEST(Npy, ReadsHalvesFractionsAndNotANumber) {
  EXPECT_EQ(decoded(npy<std::uint16_t>("<f2", "1, 4", {0xB800, 0x7C00, 0x7E00, 0x8000}),
                    {{"-0.5=exit,inf=wall,nan=fire,0=floor"}}),
            "E#*.\n");
  const std::string tenth = npy<float>("<f4", "1, 1", {0.1F});
  EXPECT_TRUE(refuses_file(tenth, {"--legend '0.1=KIND'"}));
  EXPECT_EQ(decoded(tenth, {{"0.1=exit"}}), "E\n");
}

TEST(Npy, ReadsAWideArrayByColumn) {
  std::vector<char> values(80, 0);
  values[2 * 37 + 1] = 1;
  EXPECT_EQ(decoded(npy("|u1", "2, 40", values, true), {{"0=floor,1=exit"}}),
            std::string(40, '.') + '\n' + std::string(37, '.') + "E..\n");
}

TEST(Npy, ReadsThePapersTensorWithoutALegend) {
  EXPECT_EQ(decoded(npy<char>("|b1", "3, 2, 2", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1})), "#E\n.P\n");
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "3, 1, 1", {1, 0, 1}), {"[2, 0, 0]", "at most one"}));
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "3, 1, 1", {0, 7, 0}), {"[1, 0, 0] is 7"}));
}

TEST(Npy, GivesNoNumberAMeaningOfItsOwn) {
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "2, 2", {0, 0, 0, 1}),
                           {"\"0\" at cell 0,0", "\"1\" at cell 1,1", "'0=KIND,1=KIND'"}));
}

TEST(Npy, RefusesOtherTypesShapesAndSizes) {
  EXPECT_TRUE(refuses_file(npy<char>("|O", "1, 1", {0}), {"not numeric"}));
  EXPECT_TRUE(refuses_file(npy<float>("<c8", "1, 1", {0, 1}), {"imaginary"}));
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "2,", {0, 0}), {"shape", "ROWS x COLS"}));
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "2, 2, 3", {0}), {"shape", "3 x ROWS x COLS"}));
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "0, 5", {}), {"0x5"}));
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "4294967296, 4294967296", {0}), {"1 to 16384"}));
  EXPECT_TRUE(refuses_file(npy<char>("<f8", "16384, 16384", {0}), {"promises 2147483648 bytes"}));
  EXPECT_TRUE(refuses_file(npy<char>("|u1", "1, 1", {0, 0}), {"the file has 2"}));
}

}  // namespace
}  // namespace vacate::test
