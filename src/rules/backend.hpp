// What a back end offers the batch.
#pragma once

#include <cstddef>
#include <memory>
#include <variant>

#include "rules/batch.hpp"

namespace vacate::rules {

struct Nearest {
  u64* out;
};
/// The rooms whose flag is set, or all if `which` is null.
struct Restart {
  const u8* which;
  u64* people = nullptr;  ///< [N, K], if their new people are wanted
};
/// One call of a batch. A bare `Selection` is the `random` policy.
using Work = std::variant<WholeStep, Selection, Nearest, Restart, Expansion>;

/// Does it with `stages`, each of whose calls sees the finished results of those before it.
template <class Stages>
[[gnu::always_inline]] inline void perform(const Work& work, const Batch& batch, Stages& stages) {
  if (const auto* random = std::get_if<Selection>(&work)) return stages.select(*random);
  if (const auto* nearest = std::get_if<Nearest>(&work)) return stages.nearest(nearest->out);
  if (const auto* restart = std::get_if<Restart>(&work))
    return stages.restart(restart->which, restart->people);
  if (const auto* expansion = std::get_if<Expansion>(&work)) return stages.expand(*expansion);

  const WholeStep& whole = *std::get_if<WholeStep>(&work);
  if (whole.selects) stages.select(whole.selection);
  stages.step(whole.call);
  for (int output = 0; output < WholeStep::kOutputs; ++output) {
    if (whole.outputs[output].out != nullptr) stages.expand(whole.outputs[output]);
    if (output == WholeStep::kBeforeRestart && whole.restarts_later) {
      stages.restart(batch.restarting, whole.call.people);
    }
  }
}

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
  virtual void run(const Batch& batch, std::byte* workspace, const Work& work, Stream stream) = 0;
  /// Sums `Batch::finished` into `sum`, which is on the device.
  virtual void add_up(const Batch& batch, std::byte* workspace, Statistics* sum, Stream stream) = 0;
};

/// For sums of statistics, on the host and on the device.
struct AddStatistics {
  constexpr Statistics operator()(const Statistics& a, const Statistics& b) const {
    return {a.episodes + b.episodes,   a.cleared + b.cleared,
            a.steps + b.steps,         a.person_steps + b.person_steps,
            a.evacuated + b.evacuated, a.casualties + b.casualties,
            a.reward + b.reward,       a.emptied + b.emptied};
  }
};

template <class T>
[[gnu::always_inline]] constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace vacate::rules
