#include "learn/update.hpp"

#include <numeric>

#include "learn/checkpoint.hpp"
#include "vacate/error.hpp"

namespace vacate::learn {
namespace {

Slice slice_of(const Rooms& rooms, const Ranks& ranks) {
  const std::vector<std::int64_t> sizes = ranks.exchange(rooms.size());
  return {std::reduce(sizes.begin(), sizes.begin() + ranks.rank()), rooms.size(),
          std::reduce(sizes.begin(), sizes.end())};
}

Forward forward(InPieces& network, bool gradient) {
  return [&network, gradient](const at::Tensor& x) { return network.forward(x, gradient); };
}

}  // namespace

/// The body of the paper's loop, for every room at once.
void Update::operator()(bool timed) {
  // Select the actions by the epsilon-greedy policy derived from Q.
  clock.start(timed);
  const TensorAction action = design_.agent->act(learner);
  clock.lap();

  // Take them, and observe the rewards and the next state S'.
  step(learner.rooms, action, design_.agent->wanted());
  clock.lap();

  // Find the targets Y. Each rank's loss counts as much as its share of the rooms.
  at::Tensor loss = design_.agent->loss(learner);
  if (const Slice& slice = learner.slice; slice.count < slice.total) {
    loss = loss * (static_cast<double>(slice.count) / static_cast<double>(slice.total));
  }
  loss_sum.add_(loss.detach().reshape({}));
  clock.lap();

  // Perform a gradient descent step towards them.
  online_parameters_.gradients.zero_();
  loss.backward();
  online_passes_.backward();
  clock.lap();
  ranks_.sum(online_parameters_.gradients);
  clock.lap();
  schedule_rate();
  optimizer_.step(online_parameters_, rate);

  // Every so many updates, copy the online network to the target. Only a CPU can branch on that.
  const at::Tensor due = learner.updates.add_(1).remainder(*learner.options.target_every).eq(0);
  if (!due.is_cpu() || due.item<bool>()) {
    at::where_out(target_parameters_.values, due, online_parameters_.values,
                  target_parameters_.values);
  }
  clock.lap();
}

void Update::schedule_rate() {
  const TrainOptions& options = learner.options;
  const at::Tensor done = learner.updates.to(at::kFloat);
  const at::Tensor progress =
      options.updates ? share_used.maximum(done / *options.updates) : share_used;
  const at::Tensor line =
      progress.clamp_max(1) * (*options.final_rate - *options.rate) + *options.rate;
  at::mul_out(rate, line, ((done + 1) / (options.ramp + 1)).clamp_max(1));
}

Update::Update(Rooms& rooms, const TrainOptions& options, Design design, const Ranks& ranks)
    : ranks_(ranks),
      design_(std::move(design)),
      online_parameters_(online_.module(), torch_device(rooms.device()), true),
      target_parameters_(target_.module(), torch_device(rooms.device()), false),
      optimizer_(options, online_.module(), online_parameters_.values),
      learner{.rooms = rooms,
              .slice = slice_of(rooms, ranks),
              .options = options,
              .online = forward(online_passes_, true),
              .bootstrap = {forward(online_passes_, false), forward(target_passes_, false)},
              .updates = at::zeros({}, options_on(rooms, at::kLong)),
              .cell_epsilon = at::full({}, *options.cell_epsilon, options_on(rooms, at::kDouble))},
      share_used(at::zeros({}, options_on(rooms, at::kFloat))),
      rate(at::zeros_like(share_used)),
      loss_sum(at::zeros_like(learner.cell_epsilon)),
      clock(rooms.device()) {
  if (&online_.module() == &target_.module()) {
    throw InputError("the online and target networks are one module; make a new one each time");
  }
  if (online_parameters_.values.numel() == 0) {
    throw InputError("the network has no parameters; register its layers with register_module");
  }
  // All ranks start from the first one's weights.
  if (ranks_.rank() > 0) online_parameters_.values.zero_();
  ranks_.sum(online_parameters_.values);
  target_parameters_.values.copy_(online_parameters_.values);
  // The target reads the online network's buffers, such as running means, and changes none.
  const auto buffers = online_.module().named_buffers();
  for (const auto& item : target_.module().named_buffers()) {
    item.value().set_data(buffers[item.key()]);
  }
  target_.module().eval();
}

std::map<std::string, at::Tensor> Update::memory() const {
  std::map<std::string, at::Tensor> all{{"online", online_parameters_.values},
                                        {"target", target_parameters_.values},
                                        {"updates", learner.updates},
                                        {"cell_epsilon", learner.cell_epsilon}};
  for (const auto& [name, tensor] : optimizer_.memory()) all["optimizer/" + name] = tensor;
  for (const auto& item : online_.module().named_buffers())
    all["buffers/" + item.key()] = item.value();
  for (const auto& [name, tensor] : design_.agent->memory()) all[c10::str(kPerRoom, name)] = tensor;
  return all;
}

}  // namespace vacate::learn
