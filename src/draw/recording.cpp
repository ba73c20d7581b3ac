#include "vacate/recording.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <optional>
#include <utility>

#include "base/check_range.hpp"
#include "draw/trajectories.hpp"
#include "vacate/bdi.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

using Plane = std::vector<std::uint64_t>;

std::int64_t population(const Plane& plane) {
  std::int64_t people = 0;
  for (const std::uint64_t word : plane) people += std::popcount(word);
  return people;
}

/// A count per cell, as a plane per binary digit, so that one addition serves 64 cells.
class WaitingCounts {
 public:
  /// A cell that was occupied takes nobody, so whoever is in it before and after stood still.
  void add(const Plane& before, const Plane& after) {
    for (std::size_t word = 0; word < before.size(); ++word) {
      std::uint64_t carry = before[word] & after[word];
      for (std::size_t digit = 0; carry != 0; ++digit) {
        if (digit == digits_.size()) digits_.emplace_back(before.size());
        carry &= std::exchange(digits_[digit][word], digits_[digit][word] ^ carry);
      }
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> per_cell(std::int64_t cells) const {
    std::vector<std::uint32_t> counts(cells);
    for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
      for (std::size_t word = 0; word < digits_[digit].size(); ++word) {
        for (std::uint64_t bits = digits_[digit][word]; bits != 0; bits &= bits - 1) {
          counts[word * 64 + std::countr_zero(bits)] |= 1U << digit;
        }
      }
    }
    return counts;
  }

 private:
  std::vector<Plane> digits_;
};

/// Keeps frames at an even spacing, which doubles whenever they grow too many.
class Reel {
 public:
  explicit Reel(int frames) : wanted_(frames) {}

  [[nodiscard]] bool wants(std::int64_t step) const { return step % stride_ == 0; }

  void add(std::int64_t step, Sketch sketch) {
    // A few frames are spaced more evenly when they are chosen from many.
    constexpr std::size_t kFewestKept = 64;
    if (frames_.size() >= std::max(wanted_, kFewestKept)) {
      stride_ *= 2;
      std::erase_if(frames_, [&](const Frame& frame) { return !wants(frame.step); });
    }
    // Only the newest frame may be off the spacing, in case it is the last.
    if (!frames_.empty() && !wants(frames_.back().step)) frames_.pop_back();
    frames_.push_back({step, std::move(sketch)});
  }

  void move_into(Recording& recording) {
    const std::size_t last = frames_.size() - 1;
    const std::size_t count = std::min(wanted_, frames_.size());
    for (std::size_t i = 0; i < count; ++i) {
      Frame& frame = frames_[count == 1 ? last : i * last / (count - 1)];
      recording.frames.push_back(std::move(frame.sketch));
      recording.frame_steps.push_back(frame.step);
    }
  }

 private:
  struct Frame {
    std::int64_t step;
    Sketch sketch;
  };

  std::size_t wanted_;
  std::int64_t stride_ = 1;
  std::vector<Frame> frames_;
};

/// What a picture shows of a BDI crowd, beyond the room.
struct Roles {
  std::vector<std::uint32_t> novices;
  std::vector<std::uint32_t> police;
  double confidence = 0;  ///< summed over those inside

  Roles(const Policy& policy, const Rooms& rooms) {
    if (!policy.bdi) return;
    // The policy's own call, which follows, gets this same decision.
    policy.bdi->decide(rooms);
    police = policy.bdi->posts(0);
    for (const BdiPerson& person : policy.bdi->people(0)) {
      if (!person.inside) continue;
      confidence += person.confidence;
      if (person.novice) novices.push_back(person.cell);
    }
  }
};

Sketch sketch_of(const Sketcher& sketcher, const State& state, const Roles& roles) {
  Sketch sketch =
      sketcher.scene({state.people, state.fire, state.smoke, roles.novices, roles.police});
  sketch.caption = std::format("step {}: {} inside, {} out", state.step[0],
                               population(state.people), state.evacuated[0]);
  if (!state.fire.empty()) sketch.caption += std::format(", {} dead", state.casualties[0]);
  if (roles.confidence > 0) {
    sketch.caption += std::format(", CI {:.2f}",
                                  roles.confidence / static_cast<double>(population(state.people)));
  }
  return sketch;
}

}  // namespace

Recording record_episode(RoomsConfig config, const Policy& policy, const RecordOptions& options,
                         const OnProgress& on_progress) {
  check_range("--frames", options.frames, 1, 1000);
  config.rooms = 1;
  config.autoreset = Autoreset::off;
  Rooms rooms(std::move(config));
  const Device device = rooms.device();
  const Buffer<std::uint64_t> people(device, rooms.words());
  const Buffer<std::uint8_t> ends(device, 2);
  StepOutputs outputs{.terminated = ends.span().first(1), .truncated = ends.span().last(1)};
  if (options.waiting) outputs.people = people.span();

  State state = rooms.state();
  const Sketcher sketcher(rooms.config().plans[state.plan[0]], options.extent,
                          rooms.config().neighbours);
  Recording recording;
  recording.people = population(state.people);
  Reel reel(options.frames);
  reel.add(0, sketch_of(sketcher, state, {policy, rooms}));
  WaitingCounts waiting;
  Plane before = state.people;
  std::optional<draw::Trajectories> trajectories;
  if (options.trajectories != nullptr) {
    trajectories.emplace(*options.trajectories, rooms, state, policy.crowd);
    outputs.moves = trajectories->moves();
    outputs.people = people.span();
  }
  for (bool ended = false; !ended;) {
    rooms.step(policy(rooms), outputs);
    ++recording.steps;
    const std::vector<std::uint8_t> flags = ends.to_host();
    recording.emptied = flags[0] != 0;
    ended = recording.emptied || flags[1] != 0;
    if (trajectories && !trajectories->follow(people.to_host())) ended = true;
    if (options.waiting) {
      Plane after = people.to_host();
      if (policy.not_started) {
        std::ranges::transform(before, policy.not_started(), before.begin(),
                               [](std::uint64_t all, std::uint64_t idle) { return all & ~idle; });
      }
      waiting.add(before, after);
      before = std::move(after);
    }
    if (ended || reel.wants(recording.steps)) {
      state = rooms.state();
      reel.add(recording.steps, sketch_of(sketcher, state, {policy, rooms}));
      recording.evacuated = state.evacuated[0];
      recording.casualties = state.casualties[0];
    }
    if (on_progress) {
      const auto gone = static_cast<double>(recording.evacuated + recording.casualties);
      on_progress(ended ? 1 : gone / static_cast<double>(recording.people));
    }
  }

  recording.cleared = recording.emptied && recording.casualties == 0;
  reel.move_into(recording);
  if (options.waiting) {
    recording.waited = waiting.per_cell(rooms.cells());
    recording.heat_map = sketcher.heat_map(recording.waited);
    recording.heat_map.caption = "steps waited in each cell";
  }
  return recording;
}

}  // namespace vacate
