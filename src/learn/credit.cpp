#include "vacate/torch/credit.hpp"

#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <limits>

#include "learn/architecture.hpp"
#include "learn/kernels/person_credit.hpp"
#include "vacate/error.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

/// [N, C].
at::Tensor plane(const at::Tensor& inputs, int which) { return inputs.select(1, which).flatten(1); }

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

/// Of [N, planes, C].
template <class T>
PerCell<T> strided(const at::Tensor& tensor) {
  return {static_cast<T*>(tensor.data_ptr()), tensor.stride(0), tensor.stride(1), tensor.stride(2)};
}

/// Float32 [N, C]: the gain of the open cells that some person could step into.
at::Tensor gain_where_enterable(const at::Tensor& output, const at::Tensor& observation,
                                int neighbours) {
  const Format format = format_of(observation);
  const at::Tensor planes = observation.flatten(2);
  if (planes.size(1) < route_plane::fire || output.scalar_type() != at::kFloat ||
      output.device() != planes.device() ||
      !output.sizes().equals({planes.size(0), person_output::count, planes.size(2)})) {
    throw InputError("person credit scores float32 outputs [N, 3, C] on the observation's device");
  }
  at::Tensor scores = at::empty({planes.size(0), planes.size(2)}, output.options());
  const Device device = home_of(output);
  person_scores({.rooms = planes.size(0),
                 .rows = static_cast<int>(observation.size(2)),
                 .cols = static_cast<int>(observation.size(3)),
                 .neighbours = neighbours,
                 .fire = planes.size(1) > route_plane::fire,
                 .format = format,
                 .observation = strided<const void>(planes),
                 .output = strided<const float>(output),
                 .scores = scores.data_ptr<float>(),
                 .device = device},
                current_stream(device));
  return scores;
}

/// The rules work out the loss and its gradient together; autograd would take some sixty passes.
struct PersonLoss : torch::autograd::Function<PersonLoss> {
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
                            const PersonLossSettings& settings,
                            std::optional<DistanceLossCall> distances) {
    const Format format = format_of(step.before);
    check(output, next, step,
          distances                ? distance_plane::downhill + distances->neighbours
          : settings.progress != 0 ? route_plane::count
                                   : route_plane::fire);
    const at::Tensor before = step.before.flatten(2);
    const at::Tensor after = step.after.flatten(2);
    const at::Tensor moves = step.moves.contiguous();
    const at::Tensor people = plane(before, route_plane::people).sum(1, false, at::kFloat);
    const at::Tensor shares = at::zeros_like(moves, at::kFloat);
    const at::Tensor gradient = at::zeros_like(output);
    const Device device = home_of(output);
    const PersonLossCall call{.rooms = before.size(0),
                              .rows = static_cast<int>(step.before.size(2)),
                              .cols = static_cast<int>(step.before.size(3)),
                              .settings = settings,
                              .format = format,
                              .before = strided<const void>(before),
                              .after = strided<const void>(after),
                              .moves = moves.const_data_ptr<std::uint8_t>(),
                              .people = people.const_data_ptr<float>(),
                              .output = strided<const float>(output),
                              .next = strided<const float>(next),
                              .shares = shares.data_ptr<float>(),
                              .gradient = strided<float>(gradient),
                              .device = device};
    if (distances) {
      const at::Tensor open = plane(before, distance_plane::open).sum(1, false, at::kFloat);
      const at::Tensor remaining = plane(after, distance_plane::people).sum(1, false, at::kFloat);
      distances->step = call;
      distances->remaining = remaining.const_data_ptr<float>();
      distances->open = open.const_data_ptr<float>();
      person_loss(*distances, at::get_num_threads(), current_stream(device));
    } else {
      person_loss(call, current_stream(device));
    }
    context->save_for_backward({gradient});
    return shares.sum();
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& slopes) {
    return {context->get_saved_variables()[0] * slopes[0], {}, {}, {}, {}};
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
  PersonLossSettings settings{.gamma = static_cast<float>(*options.gamma),
                              .huber = static_cast<float>(*options.huber),
                              .progress = options.routes ? static_cast<float>(options.progress) : 0,
                              .exit = rewards.exit,
                              .move = rewards.move,
                              .nobody = rewards.nobody,
                              .casualty = rooms.casualty_reward()};
  const int neighbours = rooms.config().neighbours;

  std::optional<DistanceLossCall> distances;
  if (*options.distances) {
    distances = {.neighbours = neighbours, .toll = static_cast<float>(*options.toll)};
    // As bad as waiting for ever. The rooms' own default would drown every other error.
    const double for_ever = rewards.nobody / (1 - *options.gamma);
    if (!rewards.casualty && for_ever < 0) {
      settings.casualty = static_cast<float>(std::max<double>(settings.casualty, for_ever));
    }
  }

  Credit credit{.loss = [settings, distances](const at::Tensor& output, const Transition& step,
                                              const Bootstrap& networks) {
    return PersonLoss::apply(output, networks.target(step.after), step, settings, distances);
  }};
  if (distances) {
    credit.scores = [](const at::Tensor& output, const at::Tensor& inputs) {
      if (inputs.size(1) <= distance_plane::downhill) {
        throw InputError("this credit scores an observation with distances, and got a bare one");
      }
      return plane(inputs, distance_plane::tier)
          .addcmul(output.select(1, person_output::gain), plane(inputs, distance_plane::enterable))
          .contiguous();
    };
    return credit;
  }
  if (!options.routes) {
    credit.scores = [neighbours](const at::Tensor& output, const at::Tensor& observation) {
      return gain_where_enterable(output, observation, neighbours);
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
  credit.distances = *full.distances;
  credit.outputs = learn::outputs_of(full);
  return credit;
}

}  // namespace vacate
