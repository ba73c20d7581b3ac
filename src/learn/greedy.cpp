// A network as a policy, without exploration.
#include <ATen/Parallel.h>
#include <c10/core/StreamGuard.h>
#include <omp.h>

#include <bit>

#include "evaluate/routes/routes.hpp"
#include "learn/arithmetic.hpp"
#include "vacate/torch/network.hpp"

namespace vacate {
namespace {

/// Puts a module in evaluation mode for a scope.
class Evaluating {
 public:
  explicit Evaluating(torch::nn::Module& module)
      : module_(module), was_training_(module.is_training()) {
    module.eval();
  }
  Evaluating(const Evaluating&) = delete;
  Evaluating& operator=(const Evaluating&) = delete;
  ~Evaluating() { module_.train(was_training_); }

 private:
  torch::nn::Module& module_;
  bool was_training_;
};

/// Gives LibTorch so many threads for a scope.
class Threads {
 public:
  explicit Threads(int count) { omp_set_num_threads(count); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { omp_set_num_threads(before_); }

 private:
  int before_ = at::get_num_threads();
};

/// `credit.scores` gives the rows of the action, whatever its form.
Policy greedy_by(Network network, Credit credit, ActionForm form) {
  const bool guarded = credit.fallback != nullptr;
  const auto counts = std::make_shared<FallbackCounts>();
  Policy policy = [network = std::move(network), credit = std::move(credit), form = std::move(form),
                   counts, latest = TensorAction()](Rooms& rooms) mutable {
    const c10::StreamGuard stream(c10::Stream(c10::Stream::DEFAULT, torch_device(rooms.device())));
    const at::NoGradGuard no_gradient;
    const Threads threads(rooms.config().threads);
    const Evaluating evaluating(network.module());
    const auto arithmetic = learn::Arithmetic::exact();
    const at::Tensor observation =
        empty_observation(rooms, at::kFloat, at::MemoryFormat::ChannelsLast, credit.distances);
    observe(rooms, observation);
    // An evaluation's empty rooms wait for its slowest, and need no network meanwhile.
    at::Tensor occupied =
        observation.select(1, route_plane::people).sum({1, 2}).nonzero().flatten();
    counts->choices += occupied.size(0);
    if (occupied.size(0) == 0) occupied = occupied.new_zeros(1);  // for the action's shape
    // In pieces, whose activations fit the CPU's cache or the GPU's memory whatever the batch.
    const std::int64_t piece =
        std::max<std::int64_t>((rooms.device().is_cuda() ? 1 << 22 : 1 << 13) / rooms.cells(), 1);
    at::Tensor all;
    for (std::int64_t first = 0; first < occupied.size(0); first += piece) {
      at::Tensor some = occupied.slice(0, first, first + piece);
      const std::int64_t count = some.size(0);
      if (some.is_cuda()) {
        // cuDNN plans anew for each size, so room 0 fills the piece up to one of a few.
        const auto size = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count));
        some = at::constant_pad_nd(some, {0, std::min(size, piece) - count});
      }
      const at::Tensor inputs = credit.inputs(
          observation.permute({0, 2, 3, 1}).index_select(0, some).permute({0, 3, 1, 2}), {});
      const at::Tensor values = credit.scores(network(inputs, credit.outputs), inputs);
      if (credit.fallback) {
        counts->overruled +=
            credit.fallback(values, inputs).narrow(0, 0, count).sum().item<std::int64_t>();
      }
      if (!all.defined()) {
        std::vector<std::int64_t> shape = values.sizes().vec();
        shape.front() = rooms.size();
        all = values.new_zeros(shape);
      }
      all.index_copy_(0, some.narrow(0, 0, count), values.narrow(0, 0, count));
    }
    latest = form(rooms, all);
    return latest.action;
  };
  policy.name = "network";
  if (guarded) policy.fallback = counts;
  return policy;
}

}  // namespace

Policy greedy_policy(Network network, Credit credit) {
  return greedy_by(
      std::move(network), std::move(credit),
      [](const Rooms& rooms, const at::Tensor& values) { return scores(rooms, values); });
}

Policy greedy_policy(Network network, std::int64_t outputs,
                     std::function<at::Tensor(const at::Tensor&)> best, ActionForm form) {
  const auto rows = [best = std::move(best)](const at::Tensor& output,
                                             const at::Tensor& /*inputs*/) { return best(output); };
  return greedy_by(std::move(network), {.outputs = outputs, .scores = rows}, std::move(form));
}

}  // namespace vacate
