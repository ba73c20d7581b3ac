// The rooms as a caller sees them: observations, packed planes, state and statistics.
#include <algorithm>

#include "oracle/oracle.hpp"

namespace vacate::oracle {
namespace {

using Planes = std::span<const Bytes* const>;

void pack_plane(const Bytes& plane, std::uint64_t* words) {
  std::fill_n(words, (plane.size() + 63) / 64, 0);
  for (std::size_t cell = 0; cell < plane.size(); ++cell) {
    words[cell / 64] |= std::uint64_t{plane[cell]} << cell % 64;
  }
}

template <class T>
void write_planes(Planes planes, std::size_t room, const Observation& observation, T one) {
  const std::size_t cells = planes[0]->size();
  T* out = reinterpret_cast<T*>(observation.bytes.data()) + room * planes.size() * cells;
  for (std::size_t p = 0; p < planes.size(); ++p) {
    const std::uint8_t* plane = planes[p]->data();
    if (observation.layout == Layout::nchw) {
      for (std::size_t cell = 0; cell < cells; ++cell) out[p * cells + cell] = plane[cell] * one;
    } else {
      for (std::size_t cell = 0; cell < cells; ++cell) {
        out[cell * planes.size() + p] = plane[cell] * one;
      }
    }
  }
}

}  // namespace

void Oracle::pack(const std::vector<int>& cells, std::size_t room,
                  std::span<std::uint64_t> out) const {
  const std::span<std::uint64_t> plane = out.subspan(room * words(), words());
  std::ranges::fill(plane, 0);
  for (const unsigned cell : cells) plane[cell / 64] |= std::uint64_t{1} << cell % 64;
}

void Oracle::observe(const Room& room, const Observation& observation) const {
  const Grid& grid = grids_[room.plan];
  const std::array all{&grid.wall, &grid.exit, &room.occupied, &room.fire, &room.smoke};
  const Planes shown = Planes(all).first(planes());
  switch (observation.format) {
    case Format::uint8:
      return write_planes<std::uint8_t>(shown, room.index, observation, 1);
    case Format::bfloat16:
      return write_planes<std::uint16_t>(shown, room.index, observation, 0x3F80);
    case Format::float32:
      return write_planes<float>(shown, room.index, observation, 1);
    case Format::packed:
      auto* out = reinterpret_cast<std::uint64_t*>(observation.bytes.data());
      for (std::size_t p = 0; p < shown.size(); ++p) {
        pack_plane(*shown[p], out + (room.index * shown.size() + p) * words());
      }
  }
}

void Oracle::observe(const Observation& observation) const {
  for (const Room& room : rooms_) observe(room, observation);
}

Statistics Oracle::statistics() const {
  Statistics sums;
  for (const Room& room : rooms_) {
    sums.episodes += room.finished.episodes;
    sums.cleared += room.finished.cleared;
    sums.emptied += room.finished.emptied;
    sums.steps += room.finished.steps;
    sums.person_steps += room.finished.person_steps;
    sums.evacuated += room.finished.evacuated;
    sums.casualties += room.finished.casualties;
    sums.reward += room.finished.reward;
  }
  return sums;
}

State Oracle::state() const {
  State state;
  state.people.resize(size() * words());
  if (fire_on_) state.fire = state.smoke = state.people;
  for (const Room& room : rooms_) {
    pack(room.people, room.index, state.people);
    if (fire_on_) {
      pack_plane(room.fire, &state.fire[room.index * words()]);
      pack_plane(room.smoke, &state.smoke[room.index * words()]);
    }
    state.plan.push_back(room.plan);
    state.episode.push_back(room.episode);
    state.step.push_back(room.step);
    state.evacuated.push_back(room.evacuated);
    state.casualties.push_back(room.casualties);
    state.person_steps.push_back(room.person_steps);
    state.reward.push_back(room.reward);
    state.finished.push_back(room.finished);
  }
  return state;
}

}  // namespace vacate::oracle
