// Rooms as RGB arrays and as text.

#include <cstring>
#include <format>
#include <numeric>

#include "draw/page.hpp"
#include "inspect.hpp"
#include "rooms/limits.hpp"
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

/// One layout for whatever these rooms may show, so that all their frames have one size.
draw::Page page_for(const Sketch& like, bool fire) {
  std::vector<draw::Ink> inks{draw::kWall, draw::kExit, draw::kPerson};
  if (fire) inks.insert(inks.end(), {draw::kFire, draw::kSmoke});
  std::vector<Sketch> kinds(inks.size(), like);
  for (std::size_t kind = 0; kind < inks.size(); ++kind) {
    kinds[kind].inks[0] = inks[kind];
    std::ranges::replace(kinds[kind].inks, draw::kNoWayOut, draw::kWall);
    kinds[kind].caption = "step 2147483647";
  }
  return {kinds, 1};
}

/// Most rows of a picture repeat the one above.
void colour_in(draw::Canvas& canvas, draw::Colour* to) {
  const std::array<draw::Colour, 256>& palette = draw::palette();
  const std::size_t width = canvas.width();
  const draw::Ink* from = canvas.pixels().data();
  for (int row = 0; row < canvas.height(); ++row, from += width, to += width) {
    if (row > 0 && std::memcmp(from, from - width, width) == 0) {
      std::copy_n(to - width, width, to);
    } else {
      std::transform(from, from + width, to, [&](draw::Ink ink) { return palette[ink]; });
    }
  }
}

}  // namespace

nb::object pictures_of(Batch& batch, const RoomChoice& which) {
  const std::vector<std::int64_t> chosen = chosen_rooms(batch.rooms(), which);
  const bool fire = batch.rooms().planes() > 3;
  std::optional<draw::Page> page;
  std::unique_ptr<std::uint8_t[]> pixels;
  std::vector<std::size_t> shape{chosen.size(), 0, 0, sizeof(draw::Colour)};
  std::size_t done = 0;
  each_sketch(batch, chosen, {}, batch.sketchers(), [&](const Sketch& sketch) {
    if (!page) page = page_for(sketch, fire);
    draw::Canvas canvas = page->paint({&sketch, 1});
    if (done == 0) {
      shape[1] = canvas.height();
      shape[2] = canvas.width();
      const std::size_t bytes = shape[0] * shape[1] * shape[2] * shape[3];
      if (bytes > (1U << 28U) && bytes > Device{}.free_memory()) {
        refuse_memory({}, static_cast<double>(bytes));
      }
      pixels = std::make_unique_for_overwrite<std::uint8_t[]>(bytes);
    }
    colour_in(canvas, reinterpret_cast<draw::Colour*>(pixels.get()) + done);
    done += canvas.pixels().size();
  });
  std::uint8_t* first = pixels.release();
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
