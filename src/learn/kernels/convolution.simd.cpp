// Compiled once per instruction set.
#include "learn/kernels/convolution.hpp"

#include <cstdlib>
#include <cstring>
#include <new>

#include "cpu/levels.hpp"
#include "cpu/vector.hpp"

namespace vacate::cpu::VACATE_LEVEL {
namespace {

constexpr int kLanes = kVectorBytes / sizeof(float);
using Floats [[gnu::vector_size(kVectorBytes), gnu::aligned(4), gnu::may_alias]] = float;

/// A tile of sums fills twelve registers: so many channels, of so many rows.
constexpr int kChannels = ConvolutionCall::kChannelMultiple;
constexpr int kVectors = kChannels / kLanes;
constexpr int kRows = 12 / kVectors;

VACATE_RULE Floats& at(float* array, i64 vector) {
  return reinterpret_cast<Floats*>(array)[vector];
}
VACATE_RULE Floats at(const float* array, i64 vector) {
  return reinterpret_cast<const Floats*>(array)[vector];
}

/// Calls visit(row, vector) for each register of a tile.
template <class Visit>
VACATE_RULE void each_sum(Visit visit) {
  VACATE_UNROLL
  for (int row = 0; row < kRows; ++row) {
    VACATE_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) visit(row, vector);
  }
}

/// Not a std::vector, whose code the linker could share between instruction sets.
template <class T>
struct Zeroed {
  explicit Zeroed(i64 size) : data(static_cast<T*>(std::calloc(size, sizeof(T)))) {
    if (data == nullptr) throw std::bad_alloc();
  }
  Zeroed(const Zeroed&) = delete;
  Zeroed& operator=(const Zeroed&) = delete;
  ~Zeroed() { std::free(data); }
  T* data;
};

/// The rooms' cells with a border of zeros, which neighbouring rows and rooms share. A cell's
/// window is then three runs of `3 * channels` numbers, `pitch` apart.
struct Bordered {
  Bordered(const ConvolutionCall& call, i64 channels)
      : cells(call.rooms * call.rows * call.cols),
        channels(channels),
        pitch((call.cols + 1) * channels),
        values((call.rooms * (call.rows + 1) + 1) * pitch + channels + kRows),
        windows(cells + kRows) {
    for (i64 row = 0; row < call.rooms * call.rows; ++row) {
      const i64 first = (row + row / call.rows) * pitch;
      for (i64 col = 0; col < call.cols; ++col) {
        windows.data[row * call.cols + col] = first + col * channels;
      }
    }
  }
  [[nodiscard]] float* window(i64 cell) const { return values.data + windows.data[cell]; }
  [[nodiscard]] float* centre(i64 cell) const { return window(cell) + pitch + channels; }

  i64 cells;
  i64 channels;
  i64 pitch;
  Zeroed<float> values;  ///< a tile may read past the end of both
  Zeroed<i64> windows;
};

/// `weights` is [9 * from.channels, outputs]. Without `bias` there is no ReLU either.
void convolve(const Bordered& from, const float* weights, const float* bias, bool residual,
              i64 outputs, float* to, int threads) {
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (i64 first = 0; first < from.cells; first += kRows) {
    const float* window[kRows];
    for (int row = 0; row < kRows; ++row) window[row] = from.window(first + row);
    for (i64 channel = 0; channel < outputs; channel += kChannels) {
      Floats sums[kRows][kVectors] = {};
      const float* weight = weights + channel;
      for (i64 run = 0; run < 3 * from.pitch; run += from.pitch) {
        for (i64 k = run; k < run + 3 * from.channels; ++k, weight += outputs) {
          each_sum([&](int row, int v) { sums[row][v] += window[row][k] * at(weight, v); });
        }
      }
      each_sum([&](int row, int v) {
        if (first + row >= from.cells) return;
        Floats sum = sums[row][v];
        if (residual) sum += at(window[row] + from.pitch + from.channels + channel, v);
        if (bias != nullptr) {
          sum += at(bias + channel, v);
          sum = sum < 0 ? Floats{} : sum;
        }
        at(to + (first + row) * outputs + channel, v) = sum;
      });
    }
  }
}

/// Writes [outputs, 9 * x.channels]: each number of a window times the slope at its centre, summed
/// over the cells.
void correlate(const Bordered& x, const Bordered& slopes, float* to, int threads) {
  constexpr i64 kCellsInCache = 128;
  const i64 outputs = slopes.channels;
  const i64 run = 3 * x.channels;
  const i64 tiles_per_run = (run + kRows - 1) / kRows;
  const Zeroed<float> totals(3 * tiles_per_run * kRows * outputs);
#pragma omp parallel num_threads(threads) if (threads > 1)
  for (i64 first = 0; first < x.cells; first += kCellsInCache) {
    const i64 last = first + kCellsInCache < x.cells ? first + kCellsInCache : x.cells;
    // A thread gets the same tiles each time.
#pragma omp for schedule(static) nowait
    for (i64 tile = 0; tile < 3 * tiles_per_run; ++tile) {
      const float* numbers =
          x.values.data + tile / tiles_per_run * x.pitch + tile % tiles_per_run * kRows;
      for (i64 channel = 0; channel < outputs; channel += kChannels) {
        const float* centres = slopes.values.data + slopes.pitch + outputs + channel;
        Floats sums[kRows][kVectors] = {};
        for (i64 cell = first; cell < last; ++cell) {
          const float* number = numbers + x.windows.data[cell];
          const float* slope = centres + slopes.windows.data[cell];
          each_sum([&](int row, int v) { sums[row][v] += number[row] * at(slope, v); });
        }
        each_sum([&](int row, int v) {
          at(totals.data + (tile * kRows + row) * outputs + channel, v) += sums[row][v];
        });
      }
    }
  }
  for (i64 output = 0; output < outputs; ++output) {
    for (i64 down = 0; down < 3; ++down) {
      const float* total = totals.data + down * tiles_per_run * kRows * outputs + output;
      for (i64 k = 0; k < run; ++k) *to++ = total[k * outputs];
    }
  }
}

void forward(const ConvolutionCall& call, const Bordered& x, int threads) {
  const i64 window = 9 * i64{call.inputs};
  const Zeroed<float> weights(window * call.outputs);
  for (i64 k = 0; k < window; ++k) {
    for (i64 output = 0; output < call.outputs; ++output) {
      weights.data[k * call.outputs + output] = call.weight[output * window + k];
    }
  }
  convolve(x, weights.data, call.bias, call.residual, call.outputs, call.y, threads);
}

void backward(const ConvolutionCall& call, const Bordered& x, int threads) {
  const i64 inputs = call.inputs;
  const i64 outputs = call.outputs;
  const Bordered slopes(call, outputs);
  std::memset(call.bias_gradient, 0, outputs * sizeof(float));
  for (i64 cell = 0; cell < x.cells; ++cell) {
    for (i64 v = 0; v < outputs / kLanes; ++v) {
      const Floats slope =
          at(call.y + cell * outputs, v) > 0 ? at(call.y_gradient + cell * outputs, v) : Floats{};
      at(slopes.centre(cell), v) = slope;
      at(call.bias_gradient, v) += slope;
    }
  }
  correlate(x, slopes, call.weight_gradient, threads);
  if (call.x_gradient == nullptr) return;

  // The same convolution, with the window turned round and the channels exchanged.
  const Zeroed<float> weights(9 * outputs * inputs);
  for (i64 place = 0; place < 9; ++place) {
    for (i64 output = 0; output < outputs; ++output) {
      std::memcpy(weights.data + (place * outputs + output) * inputs,
                  call.weight + (output * 9 + 8 - place) * inputs, inputs * sizeof(float));
    }
  }
  convolve(slopes, weights.data, nullptr, call.residual, inputs, call.x_gradient, threads);
}

}  // namespace

template <>
void run(const ConvolutionCall& view, i64 rooms, int threads) {
  const Bordered x(view, view.inputs);
  const i64 row_size = i64{view.cols} * view.inputs;
  for (i64 row = 0; row < rooms * view.rows; ++row) {
    std::memcpy(x.centre(row * view.cols), view.x + row * row_size, row_size * sizeof(float));
  }
  (view.y_gradient == nullptr ? forward : backward)(view, x, threads);
}

}  // namespace vacate::cpu::VACATE_LEVEL
