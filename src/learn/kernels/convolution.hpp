// A 3x3 convolution with its bias, residual and ReLU, in float32 on the CPU. At every call oneDNN
// first chooses a kernel, which for a few small rooms takes longer than running it.
#pragma once

#include <cstdint>

#include "vacate/device.hpp"

namespace vacate {

/// Arrays of cells are channels-last, [rooms, rows, cols, channels].
struct ConvolutionCall {
  /// Of the outputs, and of the inputs too if their gradient is wanted.
  static constexpr int kChannelMultiple = 16;

  std::int64_t rooms = 0;
  int rows = 0;
  int cols = 0;
  int inputs = 0;
  int outputs = 0;
  bool residual = false;
  const float* x = nullptr;
  const float* weight = nullptr;  ///< [outputs, 3, 3, inputs]
  const float* bias = nullptr;
  float* y = nullptr;

  /// With this, the call is the backward pass: it reads `y`, and writes the three below.
  const float* y_gradient = nullptr;
  float* x_gradient = nullptr;  ///< may be null
  float* weight_gradient = nullptr;
  float* bias_gradient = nullptr;
};

/// Any number of threads gives the same bits. `level` is supported.
void convolve_on_cpu(const ConvolutionCall& call, int threads, Simd level = best_simd());

}  // namespace vacate
