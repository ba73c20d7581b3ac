// Rooms as RGB arrays and as text.

#include <format>
#include <numeric>

#include "inspect.hpp"
#include "vacate/error.hpp"

namespace vacate::python {
namespace {

std::vector<std::int64_t> chosen_rooms(const Rooms& rooms, const RoomChoice& which) {
  std::vector<std::int64_t> chosen = which.value_or(std::vector<std::int64_t>(rooms.size()));
  if (!which) std::iota(chosen.begin(), chosen.end(), 0);
  for (const std::int64_t room : chosen) {
    if (room >= 0 && room < rooms.size()) continue;
    throw InputError(std::format("there is no room {}: use 0 to {}", room, rooms.size() - 1));
  }
  return chosen;
}

void each_sketch(Batch& batch, const std::vector<std::int64_t>& chosen, Extent extent,
                 Sketchers& sketchers, auto&& visit) {
  Batch::Turn(batch).run(false, [&](Rooms& rooms, Stream stream) {
    const State state = rooms.state(stream);
    const RoomsConfig& config = rooms.config();
    for (const std::int64_t room : chosen) {
      const auto plane = [&](std::span<const std::uint64_t> all) {
        return all.empty() ? all : all.subspan(room * rooms.words(), rooms.words());
      };
      const std::uint32_t plan = state.plan[room];
      Sketch sketch =
          sketchers.try_emplace(plan, config.plans[plan], extent, config.neighbours)
              .first->second.scene({plane(state.people), plane(state.fire), plane(state.smoke)});
      sketch.caption = std::format("step {}", state.step[room]);
      visit(sketch);
    }
  });
}

}  // namespace

nb::object pictures_of(Batch& batch, const RoomChoice& which) {
  const std::vector<std::int64_t> chosen = chosen_rooms(batch.rooms(), which);
  std::vector<Sketch> sketches;
  each_sketch(batch, chosen, {}, batch.sketchers(),
              [&](Sketch& sketch) { sketches.push_back(std::move(sketch)); });
  Pictures pictures = [&] {
    const Unlocked unlocked;
    return to_rgb(sketches, batch.rooms().planes() > 3);
  }();
  const std::array<std::size_t, 4> shape{chosen.size(), pictures.height, pictures.width, 3};
  std::uint8_t* first = pictures.pixels.release();
  const nb::capsule owner(first, [](void* p) noexcept { delete[] static_cast<std::uint8_t*>(p); });
  return nb::ndarray<nb::numpy, std::uint8_t>(first, shape.size(), shape.data(), owner).cast();
}

std::vector<std::string> texts_of(Batch& batch, const RoomChoice& which) {
  std::vector<std::string> texts;
  Sketchers sketchers;
  each_sketch(batch, chosen_rooms(batch.rooms(), which), Terminal{}.extent(), sketchers,
              [&](const Sketch& sketch) { texts.push_back(to_text(sketch)); });
  return texts;
}

}  // namespace vacate::python
