// `vacate-torch` has the functions at hand.
#include "libtorch/libtorch.hpp"

namespace vacate::cli {

LibTorch libtorch() { return {load_policy, training_throughput, update_cost}; }

}  // namespace vacate::cli
