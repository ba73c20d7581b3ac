// A belief network as its file gives it.
#pragma once

#include <string_view>
#include <vector>

#include "vacate/bdi/beliefs.hpp"

namespace vacate::crowd {

struct NodeTable {
  std::vector<unsigned> given;  ///< indices into `kBeliefNodes`
  /// By the levels of `given` as digits in base 3, the first the highest.
  std::vector<Distribution> rows;
};
using Tables = std::array<NodeTable, kBeliefNodes.size()>;

/// Checks the names, and that every row is there once and sums to 1.
Tables parse_tables(std::string_view json);
std::string_view built_in_tables();

}  // namespace vacate::crowd
