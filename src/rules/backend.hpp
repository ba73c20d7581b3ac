// What a back end offers the batch.
#pragma once

#include <cstddef>
#include <memory>

#include "rules/batch.hpp"

namespace vacate::rules {

/// The stages that calls are made of. Each sees the finished results of those before it.
class Stages {
 public:
  virtual void select(const Selection& selection) = 0;
  virtual void nearest(u64* out) = 0;
  virtual void step(const StepCall& call) = 0;
  /// Restarts the rooms whose flag is set, or all if `which` is null.
  virtual void restart(const u8* which, u64* people_out) = 0;
  virtual void expand(const Expansion& expansion) = 0;

 protected:
  ~Stages() = default;
};

/// A borrowed callable that runs stages. Unlike std::function it never allocates.
struct Script {
  const void* context;
  void (*run)(const void* context, Stages& stages);
};

/// What a back end asks of the batch's memory.
struct Needs {
  bool word_major_plans = false;  ///< the planes of a plan's word lie side by side
  u32 plane_multiple = 1;         ///< else each plane is padded with zeros to a multiple of this
  bool tiles = false;             ///< a `Batch::twin`
  bool tile_sums = false;
  std::size_t workspace = 0;  ///< bytes of its own
};

/// Made from a Batch that has its sizes and no memory yet.
class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual Needs needs() const = 0;
  /// Runs the script for every room. It may be called once for each part of the batch, from
  /// several threads.
  virtual void run(const Batch& batch, std::byte* workspace, Script script, Stream stream) = 0;
  /// Does all of a step in one go, if it has a way to. Otherwise the batch runs the stages.
  virtual bool step_at_once(const Batch& /*batch*/, const WholeStep& /*whole*/, Stream /*stream*/) {
    return false;
  }
  /// Sums `Batch::finished` into `sum`, which is on the device.
  virtual void add_up(const Batch& batch, std::byte* workspace, Statistics* sum, Stream stream) = 0;
};

/// For sums of statistics, on the host and on the device.
struct AddStatistics {
  constexpr Statistics operator()(const Statistics& a, const Statistics& b) const {
    return {a.episodes + b.episodes,   a.cleared + b.cleared,
            a.steps + b.steps,         a.person_steps + b.person_steps,
            a.evacuated + b.evacuated, a.casualties + b.casualties,
            a.reward + b.reward};
  }
};

template <class T>
[[gnu::always_inline]] constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace vacate::rules
