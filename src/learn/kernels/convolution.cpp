#include "learn/kernels/convolution.hpp"

#include "cpu/levels.hpp"

namespace vacate {

void convolve_on_cpu(const ConvolutionCall& call, int threads, Simd level) {
  cpu::run_at(level, call, call.rooms, threads);
}

}  // namespace vacate
