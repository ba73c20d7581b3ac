#include "harness/back_end.hpp"

#include <cstdlib>

namespace vacate::test {

bool light() { return std::getenv("VACATE_TEST_LIGHT") != nullptr; }

Plan drawn(std::initializer_list<std::string_view> rows) {
  constexpr std::string_view kSymbols = ".#EP*";  // in the order of `Cell`
  std::vector<Cell> cells;
  for (const std::string_view row : rows) {
    for (const char symbol : row) cells.push_back(static_cast<Cell>(kSymbols.find(symbol)));
  }
  return {static_cast<int>(rows.size()), static_cast<int>(rows.begin()->size()), cells};
}

Plan open_hall(int rows, int cols) {
  std::vector<Cell> cells(static_cast<std::size_t>(rows) * cols, Cell::floor);
  cells[0] = Cell::exit;
  return {rows, cols, cells};
}

void OnBackEnd::SetUp() {
  if (GetParam() == "cuda") {
    device_ = Device::parse("auto");
    if (!device_.is_cuda()) GTEST_SKIP() << "there is no GPU";
    return;
  }
  simd_ = Simd::portable;
  if (GetParam() == "avx512") simd_ = Simd::avx512;
  if (GetParam() == "avx2") simd_ = Simd::avx2;
  if (!supported(simd_)) GTEST_SKIP() << "this processor lacks " << GetParam();
}

RoomsConfig OnBackEnd::here(RoomsConfig config) const {
  config.device = device_;
  config.simd = simd_;
  return config;
}

void OnFastBackEnd::SetUp() {
  if (light()) GTEST_SKIP() << "too large for VACATE_TEST_LIGHT";
  OnBackEnd::SetUp();
}

}  // namespace vacate::test
