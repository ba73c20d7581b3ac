// A room's accounts: its reward, when its episode ends, and what is kept of it.
#pragma once

#include "rules/random.hpp"

namespace vacate::rules {

/// A room as its step begins.
template <class Count>
struct Progress {
  Clock<Count> clock;
  Count inside;
  decltype(join(Count{}, Count{})) person_steps;
  decltype(to_real(Count{})) reward;
};

template <class Rooms>
VACATE_RULE Progress<typename Rooms::Count> read_progress(const Rooms& rooms, const Batch& batch) {
  return {read_clock(rooms, batch), rooms.get(batch.inside), rooms.get(batch.person_steps),
          rooms.get(batch.reward)};
}

/// A room whose episode is over, and that has not been restarted, stands still.
template <class Count>
VACATE_RULE auto is_live(const Progress<Count>& progress, const StepCall& call) {
  return progress.inside != Count{} && progress.clock.step < call.limit;
}

template <class Flag>
struct Fate {
  Flag ended;  ///< in this step: `close_episode` is due
  Flag restarts;
};

/// Books a step whose outcome has been summed over the whole room.
template <class Rooms, class Count>
VACATE_RULE auto settle(const Rooms& rooms, const Batch& batch, const StepCall& call,
                        const Progress<Count>& before, const Outcome<Count>& outcome) {
  auto live = is_live(before, call);
  Count people = when(live, before.inside);
  Count nobody = outcome.nobody;
  if (call.charges_unused) {
    Count used = outcome.exit + outcome.move + outcome.nobody + outcome.blocked;
    nobody = nobody + when(used < people, Count{people - used});
  }
  // A count times a float is exact in a double, so fused multiply-adds change nothing.
  auto reward = to_real(outcome.exit) * call.rewards.exit +
                to_real(outcome.move) * call.rewards.move + to_real(nobody) * call.rewards.nobody +
                to_real(outcome.blocked) * call.rewards.blocked;
  Count inside = before.inside - outcome.exit;
  if (batch.fire) {
    reward = reward + to_real(outcome.casualties) * call.rewards.casualty;
    inside = inside - outcome.casualties;
    rooms.set(batch.casualties, rooms.get(batch.casualties) + outcome.casualties);
  }
  Count step = before.clock.step + when(live, Count{1U});
  rooms.set(batch.step, step);
  rooms.set(batch.inside, inside);
  rooms.set(batch.person_steps, before.person_steps + people);
  rooms.set(batch.reward, before.reward + reward);

  auto empty = inside == Count{};
  auto over = empty || !(step < call.limit);
  Fate<decltype(!live)> fate{live && over, {}};
  if (batch.autoreset == Autoreset::same_step) fate.restarts = over;
  if (batch.autoreset == Autoreset::next_step) fate.restarts = !live;

  auto reported = batch.autoreset == Autoreset::next_step ? fate.ended : over;
  if (call.reward != nullptr) rooms.set(call.reward, reward);
  if (call.terminated != nullptr) rooms.set(call.terminated, when(reported && empty, Count{1U}));
  if (call.truncated != nullptr) rooms.set(call.truncated, when(reported && !empty, Count{1U}));
  if (!call.restarts) rooms.set(batch.restarting, when(fate.restarts, Count{1U}));
  return fate;
}

/// Adds the episode that has just ended to the room's statistics.
VACATE_RULE void close_episode(const Batch& batch, i64 room) {
  const u32 inside = batch.inside[room];
  const u32 casualties = batch.fire ? batch.casualties[room] : 0;
  Statistics sums = batch.finished[room];
  sums.episodes += 1;
  sums.emptied += inside == 0 ? 1 : 0;
  sums.cleared += inside == 0 && casualties == 0 ? 1 : 0;
  sums.steps += batch.step[room];
  sums.person_steps += static_cast<i64>(batch.person_steps[room]);
  sums.evacuated += batch.started[room] - inside - casualties;
  sums.casualties += casualties;
  sums.reward += batch.reward[room];
  batch.finished[room] = sums;
}

/// Settles a room on its own, once all its tiles have stepped, and says whether it restarts.
VACATE_RULE bool settle_room(const Batch& batch, const StepCall& call, i64 room,
                             const Outcome<u32>& outcome) {
  const OneRoom one{room};
  const Fate<bool> fate = settle(one, batch, call, read_progress(one, batch), outcome);
  if (fate.ended) close_episode(batch, room);
  if (batch.twin != nullptr) batch.in_twin[room] ^= 1U;
  return fate.restarts;
}

}  // namespace vacate::rules
