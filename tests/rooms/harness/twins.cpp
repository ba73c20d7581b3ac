#include "harness/twins.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

namespace vacate::test {
namespace {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

constexpr std::size_t kGuardBytes = 128;

auto& values_of(Scores& action) { return action.values; }
auto& values_of(Mask& action) { return action.selected; }
auto& values_of(PackedMask& action) { return action.selected; }
auto& values_of(OneCell& action) { return action.index; }
auto& values_of(Directions& action) { return action.wishes; }

/// Hands out each output twice: on the host for the oracle, and on the device for the library.
class OutputPairs {
 public:
  OutputPairs(const Rooms& rooms, bool unaligned) : rooms_(rooms), unaligned_(unaligned) {}

  template <class T>
  void add(const char* name, std::size_t size, std::span<T>& expected, std::span<T>& actual,
           std::size_t element = sizeof(T)) {
    const std::size_t start = kGuardBytes + (unaligned_ ? element : 0);
    Pair& pair = pairs_.emplace_back(name, start, element, size * sizeof(T) / rooms_.size());
    pair.host.assign(start + size * sizeof(T) + kGuardBytes, 0xA5);
    pair.device = Buffer(rooms_.device(), pair.host);
    expected = {reinterpret_cast<T*>(pair.host.data() + start), size};
    actual = {reinterpret_cast<T*>(pair.device.data() + start), size};
  }

  void add(const char* name, const Observation& form, Observation& expected, Observation& actual) {
    constexpr std::array<std::size_t, 4> kElementBytes{8, 1, 2, 4};  // in the order of `Format`
    expected = actual = form;
    add(name, rooms_.observation_bytes(form.format), expected.bytes, actual.bytes,
        kElementBytes[static_cast<std::size_t>(form.format)]);
  }

  [[nodiscard]] AssertionResult compare() const {
    for (const Pair& pair : pairs_) {
      const std::vector<std::uint8_t> actual = pair.device.to_host();
      if (actual == pair.host) continue;
      const std::size_t at = std::ranges::mismatch(actual, pair.host).in1 - actual.begin();
      if (at < pair.start || at >= actual.size() - kGuardBytes) {
        return AssertionFailure() << "a guard byte of " << pair.name << " was overwritten";
      }
      const std::size_t byte = at - pair.start;
      return AssertionFailure() << pair.name << " of room " << byte / pair.room_bytes
                                << " differs at element " << byte % pair.room_bytes / pair.element
                                << ": byte " << byte % pair.element << " is " << +actual[at]
                                << ", and the oracle's " << +pair.host[at];
    }
    return AssertionSuccess();
  }

 private:
  struct Pair {
    const char* name;
    std::size_t start;
    std::size_t element;
    std::size_t room_bytes;
    std::vector<std::uint8_t> host;
    Buffer<std::uint8_t> device;
  };

  const Rooms& rooms_;
  bool unaligned_;
  std::deque<Pair> pairs_;
};

Observation random_form(Dice& dice) {
  const Format format =
      dice.one_of({Format::packed, Format::uint8, Format::bfloat16, Format::float32});
  const bool channels_last = format != Format::packed && dice.chance(0.5);
  return {{}, format, channels_last ? Layout::channels_last : Layout::nchw};
}

}  // namespace

void step_from_host(Rooms& rooms, const Action& action, const StepOutputs& outputs,
                    bool unaligned) {
  std::visit(
      [&](auto form) {
        auto& values = values_of(form);
        // It ends where its allocation does, so that a sanitizer sees a read past the end.
        const Buffer<std::remove_cvref_t<decltype(values[0])>> copy(
            rooms.device(), values.size() + (unaligned ? 1 : 0));
        const auto place = copy.span().last(values.size());
        copy_bytes(rooms.device(), place.data(), values.data(), values.size_bytes(), nullptr);
        values = place;
        rooms.step(form, outputs);
        rooms.device().synchronize();
      },
      action);
}

void step_nearest(Rooms& rooms, const StepOutputs& outputs) {
  const Buffer<std::uint64_t> selected(rooms.device(), rooms.size() * rooms.words());
  rooms.nearest(selected.span());
  rooms.step(PackedMask{selected.span()}, outputs);
  rooms.device().synchronize();
}

AssertionResult same_state(const State& actual, const State& expected) {
  if (actual == expected) return AssertionSuccess();
  AssertionResult failure = AssertionFailure();
  const auto compare = [&](const char* name, auto member) {
    const auto& own = actual.*member;
    const auto& theirs = expected.*member;
    const auto [left, right] = std::ranges::mismatch(own, theirs);
    if (own.size() != theirs.size()) {
      failure << name << " has " << own.size() << " entries, not " << theirs.size() << "; ";
    } else if (left != own.end()) {
      failure << name << "[" << left - own.begin() << "] is " << testing::PrintToString(*left)
              << ", not " << testing::PrintToString(*right) << "; ";
    }
  };
  compare("people", &State::people);
  compare("fire", &State::fire);
  compare("smoke", &State::smoke);
  compare("plan", &State::plan);
  compare("episode", &State::episode);
  compare("step", &State::step);
  compare("evacuated", &State::evacuated);
  compare("casualties", &State::casualties);
  compare("person_steps", &State::person_steps);
  compare("reward", &State::reward);
  compare("finished", &State::finished);
  return failure;
}

Request Request::random(Dice& dice) {
  Request request{everything, random_form(dice), random_form(dice), dice.chance(0.4)};
  const int kind = dice.below(6);
  if (kind == 0)
    request.outputs = people | (dice.chance(0.5) ? reward | terminated | truncated : 0);
  if (kind == 1) request = {observation | cell_rewards, {}, {}, request.unaligned};
  if (kind == 2) request.outputs = dice.below(everything + 1);
  return request;
}

AssertionResult Twins::step(const Action& action, const Request& request) {
  OutputPairs pairs(rooms, request.unaligned);
  StepOutputs expected;
  StepOutputs actual;
  const auto add = [&](Request::Output output, const char* name, auto member, const auto& size) {
    if ((request.outputs & output) != 0) pairs.add(name, size, expected.*member, actual.*member);
  };
  const std::size_t cells = rooms.size() * rooms.cells();
  add(Request::selected, "selected", &StepOutputs::selected, cells);
  add(Request::moves, "moves", &StepOutputs::moves, cells);
  add(Request::cell_rewards, "cell_rewards", &StepOutputs::cell_rewards, cells);
  add(Request::reward, "reward", &StepOutputs::reward, rooms.size());
  add(Request::terminated, "terminated", &StepOutputs::terminated, rooms.size());
  add(Request::truncated, "truncated", &StepOutputs::truncated, rooms.size());
  add(Request::final_observation, "final_observation", &StepOutputs::final_observation,
      request.final_form);
  add(Request::people, "people", &StepOutputs::people, rooms.size() * rooms.words());
  add(Request::observation, "observation", &StepOutputs::observation, request.form);

  oracle.step(action, expected);
  step_from_host(rooms, action, actual, request.unaligned);
  const AssertionResult outputs = pairs.compare();
  return outputs ? same_state(rooms.state(), oracle.state()) : outputs;
}

AssertionResult Twins::look(const Request& request) {
  if (AssertionResult state = same_state(rooms.state(), oracle.state()); !state) return state;

  OutputPairs pairs(rooms, request.unaligned);
  StepOutputs expected;
  StepOutputs actual;
  pairs.add("observe", request.form, expected.observation, actual.observation);
  oracle.observe(expected.observation);
  rooms.observe(actual.observation);
  pairs.add("nearest", rooms.size() * rooms.words(), expected.people, actual.people);
  oracle.nearest(expected.people);
  rooms.nearest(actual.people);
  pairs.add("random", rooms.size() * rooms.words(), expected.people, actual.people);
  oracle.random(expected.people);
  rooms.random(actual.people);

  // The rooms' rewards may be added in any order.
  Statistics sums = rooms.statistics();
  const Statistics expected_sums = oracle.statistics();
  if (std::abs(sums.reward - expected_sums.reward) <= 1e-9 * (1 + std::abs(sums.reward))) {
    sums.reward = expected_sums.reward;
  }
  return sums == expected_sums ? pairs.compare() : AssertionFailure() << "statistics differ";
}

void Twins::reset(const std::vector<std::uint8_t>& which) {
  oracle.reset(which);
  if (which.empty()) return rooms.reset();
  const Buffer flags(rooms.device(), which);
  rooms.reset(flags.span());
  rooms.device().synchronize();
}

}  // namespace vacate::test
