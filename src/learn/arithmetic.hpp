// How cuDNN and cuBLAS compute. LibTorch keeps that in settings of the whole process.
#pragma once

#include <ATen/Context.h>

#include <array>

namespace vacate::learn {

/// Changes those settings for a scope.
class Arithmetic {
 public:
  /// Batches of one shape repay cuDNN's trying each of its kernels. Beside bfloat16, TF32's ten
  /// bits are enough for the layers that stay in float32.
  static Arithmetic for_training(bool bfloat16) { return {true, bfloat16}; }
  /// Float32 throughout, and no trying: an evaluation's batch shrinks, and cuDNN would try them all
  /// again for each size.
  static Arithmetic exact() { return {false, false}; }

  Arithmetic(const Arithmetic&) = delete;
  Arithmetic& operator=(const Arithmetic&) = delete;
  ~Arithmetic() { apply(before_); }

 private:
  static constexpr std::array kOperations{at::Float32Op::CONV, at::Float32Op::MATMUL};
  struct Settings {
    bool tunes;
    std::array<at::Float32Precision, kOperations.size()> precisions;
  };

  Arithmetic(bool tunes, bool tf32) {
    const auto precision = tf32 ? at::Float32Precision::TF32 : at::Float32Precision::IEEE;
    before_ = apply({tunes, {precision, precision}});
  }

  /// Returns what they were.
  static Settings apply(const Settings& wanted) {
    at::Context& context = at::globalContext();
    Settings before{context.benchmarkCuDNN()};
    context.setBenchmarkCuDNN(wanted.tunes);
    for (std::size_t i = 0; i < kOperations.size(); ++i) {
      before.precisions[i] = context.float32Precision(at::Float32Backend::CUDA, kOperations[i]);
      context.setFloat32Precision(at::Float32Backend::CUDA, kOperations[i], wanted.precisions[i]);
    }
    return before;
  }

  Settings before_{};
};

}  // namespace vacate::learn
