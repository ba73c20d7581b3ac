#include "vacate/torch/credit.hpp"

#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <limits>

#include "architecture.hpp"
#include "vacate/error.hpp"
#include "vacate/person_loss.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

/// [N, C].
at::Tensor plane(const at::Tensor& inputs, route_plane::Index which) {
  return inputs.select(1, which).flatten(1);
}

Device home_of(const at::Tensor& tensor) {
  return tensor.is_cuda() ? Device{Device::Kind::cuda, tensor.device().index()} : Device{};
}

/// Of a batch of states, [N, P, H, W].
Format format_of(const at::Tensor& states) {
  const at::ScalarType type = states.scalar_type();
  if (states.dim() != 4 || (type != at::kFloat && type != at::kBFloat16)) {
    throw InputError(c10::str("states must be float32 or bfloat16 [N, P, H, W], not ", type, ' ',
                              states.sizes()));
  }
  return type == at::kFloat ? Format::float32 : Format::bfloat16;
}

/// The paper's: Y_i = R_i + gamma * Q_target(S', argmax_a Q_online(S', a)) for each selected cell.
Credit shared_credit(double gamma) {
  return {
      .scores = [](const at::Tensor& q, const at::Tensor&) { return q.squeeze(1).contiguous(); },
      .loss =
          [gamma](const at::Tensor& q, const Transition& step, const Bootstrap& networks) {
            const at::Tensor best = networks.online(step.after).squeeze(1).argmax(1, true);
            const at::Tensor next = networks.target(step.after).squeeze(1).gather(1, best);
            const at::Tensor y =
                step.cell_rewards.add(next.masked_fill(step.terminated.unsqueeze(1), 0), gamma);
            // The mean within each room, then over the rooms.
            const at::Tensor counts = step.selected.to(at::kFloat);
            const at::Tensor weights = counts / (counts.sum(1, true).clamp_min(1) * q.size(0));
            return ((q.squeeze(1) - y).square() * weights).sum();
          }};
}

/// Float32 [N, C]: 1 on the open cells that some person could step into.
at::Tensor enterable(const at::Tensor& observation, int neighbours) {
  const std::int64_t rows = observation.size(2);
  const std::int64_t cols = observation.size(3);
  const at::Tensor people = observation.select(1, route_plane::people);
  const at::Tensor not_wall = observation.select(1, route_plane::walls).neg().add_(1);
  const auto framed = [](const at::Tensor& grid) {
    return at::constant_pad_nd(grid, {1, 1, 1, 1});
  };
  const auto beside = [&](const at::Tensor& frame, int row, int col) {
    return frame.narrow(1, 1 + row, rows).narrow(2, 1 + col, cols);
  };

  const at::Tensor people_frame = framed(people);
  const at::Tensor not_wall_frame = neighbours > 4 ? framed(not_wall) : at::Tensor();
  at::Tensor candidates;
  for (const auto [row, col] : std::span(kDirections).first(neighbours)) {
    at::Tensor person = beside(people_frame, row, col);
    if (row != 0 && col != 0) {
      person = person * beside(not_wall_frame, row, 0) * beside(not_wall_frame, 0, col);
    }
    candidates = candidates.defined() ? candidates + person : person;
  }
  at::Tensor open = not_wall - people;
  if (observation.size(1) > route_plane::fire) open -= observation.select(1, route_plane::fire);
  return open.minimum(candidates).flatten(1).to(at::kFloat);
}

/// The rules work out the loss and its gradient together; autograd would take some sixty passes.
struct PersonLoss : torch::autograd::Function<PersonLoss> {
  template <class T>
  static PerCell<T> per_cell(const at::Tensor& tensor) {
    return {static_cast<T*>(tensor.data_ptr()), tensor.stride(0), tensor.stride(1),
            tensor.stride(2)};
  }

  /// The rules would read past a tensor of another shape.
  static void check(const at::Tensor& output, const at::Tensor& next, const Transition& step,
                    std::int64_t least_planes) {
    const at::Tensor& before = step.before;
    const std::int64_t rooms = before.size(0);
    const std::int64_t cells = before.size(2) * before.size(3);
    const auto is = [&](const at::Tensor& tensor, at::IntArrayRef shape, at::ScalarType type) {
      return tensor.sizes() == shape && tensor.scalar_type() == type &&
             tensor.device() == before.device();
    };
    if (before.size(1) < least_planes || !is(step.after, before.sizes(), before.scalar_type()) ||
        !is(step.moves, {rooms, cells}, at::kByte) ||
        !is(output, {rooms, person_output::count, cells}, at::kFloat) ||
        !is(next, output.sizes(), at::kFloat)) {
      throw InputError(
          "person credit needs both states from Credit::inputs, uint8 moves [N, C] and "
          "float32 outputs [N, 3, C], all on one device");
    }
  }

  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& output,
                            const at::Tensor& next, const Transition& step,
                            const PersonLossSettings& settings) {
    const Format format = format_of(step.before);
    check(output, next, step, settings.progress != 0 ? route_plane::count : route_plane::fire);
    const at::Tensor before = step.before.flatten(2);
    const at::Tensor after = step.after.flatten(2);
    const at::Tensor moves = step.moves.contiguous();
    const at::Tensor people = plane(before, route_plane::people).sum(1, false, at::kFloat);
    const at::Tensor shares = at::zeros_like(moves, at::kFloat);
    const at::Tensor gradient = at::zeros_like(output);
    const Device device = home_of(output);
    person_loss({.rooms = before.size(0),
                 .rows = static_cast<int>(step.before.size(2)),
                 .cols = static_cast<int>(step.before.size(3)),
                 .settings = settings,
                 .format = format,
                 .before = per_cell<const void>(before),
                 .after = per_cell<const void>(after),
                 .moves = moves.const_data_ptr<std::uint8_t>(),
                 .people = people.const_data_ptr<float>(),
                 .output = per_cell<const float>(output),
                 .next = per_cell<const float>(next),
                 .shares = shares.data_ptr<float>(),
                 .gradient = per_cell<float>(gradient),
                 .device = device},
                current_stream(device));
    context->save_for_backward({gradient});
    return shares.sum();
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& slopes) {
    return {context->get_saved_variables()[0] * slopes[0], {}, {}, {}};
  }
};

/// Makes sure that a cell is selected which someone can enter and which is nearer to an exit than
/// anyone is. The least distance then falls at every step until someone leaves, so no room stands
/// still or goes round in circles.
at::Tensor let_the_nearest_walk_on(const at::Tensor& scores, const at::Tensor& inputs) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const at::Tensor people = plane(inputs, route_plane::people);
  const at::Tensor nearness = plane(inputs, route_plane::nearness);
  const at::Tensor ahead =
      (nearness * plane(inputs, route_plane::tier).abs()).gt((nearness * people).amax(1, true));
  const auto [best, cell] =
      scores.nan_to_num().masked_fill(ahead.logical_not(), -kInfinity).max(1, true);
  const at::Tensor own = scores.gather(1, cell);
  const at::Tensor rank = scores.size(1) - scores.lt(own).sum(1, true);
  const at::Tensor overruled = rank.gt(people.sum(1, true)) & best.gt(-kInfinity);
  scores.nan_to_num_().scatter_(1, cell, own.masked_fill(overruled, kInfinity));
  return overruled.flatten();
}

Credit person_credit(const Rooms& rooms, const TrainOptions& options) {
  const Rewards& rewards = rooms.config().rewards;
  const PersonLossSettings settings{
      .gamma = static_cast<float>(*options.gamma),
      .huber = static_cast<float>(options.huber),
      .progress = options.routes ? static_cast<float>(options.progress) : 0,
      .exit = rewards.exit,
      .move = rewards.move,
      .nobody = rewards.nobody,
      .casualty = rooms.casualty_reward()};
  const int neighbours = rooms.config().neighbours;

  Credit credit{.loss = [settings](const at::Tensor& output, const Transition& step,
                                   const Bootstrap& networks) {
    return PersonLoss::apply(output, networks.target(step.after), step, settings);
  }};
  if (!options.routes) {
    credit.scores = [neighbours](const at::Tensor& output, const at::Tensor& observation) {
      return (output.select(1, person_output::gain) * enterable(observation, neighbours))
          .contiguous();
    };
    return credit;
  }
  credit.inputs = [neighbours](const at::Tensor& observation, const at::Tensor& earlier) {
    return route_planes(observation, neighbours, earlier);
  };
  credit.scores = [progress = options.progress](const at::Tensor& output,
                                                const at::Tensor& inputs) {
    return output.select(1, person_output::gain)
        .add(plane(inputs, route_plane::progress), progress)
        .mul_(plane(inputs, route_plane::tier).abs())
        .contiguous();
  };
  if (options.fallback) credit.fallback = let_the_nearest_walk_on;
  return credit;
}

}  // namespace

at::Tensor route_planes(const at::Tensor& observation, int neighbours, const at::Tensor& earlier) {
  const Format format = format_of(observation);
  const at::Tensor cells = observation.contiguous(at::MemoryFormat::ChannelsLast);
  at::Tensor planes = at::empty({cells.size(0), route_plane::count, cells.size(2), cells.size(3)},
                                cells.options(), at::MemoryFormat::ChannelsLast);
  if (earlier.defined() &&
      (earlier.sizes() != planes.sizes() || earlier.dtype() != planes.dtype() ||
       earlier.device() != planes.device() ||
       !earlier.is_contiguous(at::MemoryFormat::ChannelsLast))) {
    throw InputError("the earlier route planes must be those of the same rooms, in the same type");
  }
  const RouteCall call{.rooms = cells.size(0),
                       .rows = static_cast<int>(cells.size(2)),
                       .cols = static_cast<int>(cells.size(3)),
                       .planes = static_cast<int>(cells.size(1)),
                       .neighbours = neighbours,
                       .format = format,
                       .observation = cells.const_data_ptr(),
                       .out = planes.data_ptr(),
                       .earlier = earlier.defined() ? earlier.const_data_ptr() : nullptr,
                       .device = home_of(cells),
                       .threads = at::get_num_threads()};
  const std::size_t bytes = route_scratch_bytes(call);
  const at::Tensor scratch =
      at::empty({static_cast<std::int64_t>(bytes)}, cells.options().dtype(at::kByte));
  draw_routes(call, {static_cast<std::byte*>(scratch.data_ptr()), bytes},
              current_stream(call.device));
  return planes;
}

Credit make_credit(const Rooms& rooms, const TrainOptions& options) {
  const TrainOptions full = with_defaults(options, rooms.device());
  Credit credit = full.credit == "person" ? person_credit(rooms, full) : shared_credit(*full.gamma);
  credit.planes = learn::planes_of(rooms, full);
  credit.outputs = learn::outputs_of(full);
  return credit;
}

}  // namespace vacate
