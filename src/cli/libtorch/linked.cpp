// `vacate-torch` has the functions at hand.
#include "libtorch/libtorch.hpp"

namespace vacate::cli {

LibTorch libtorch() { return {load_policy, training_throughput}; }

}  // namespace vacate::cli
