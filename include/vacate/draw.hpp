// Pictures of rooms: first a sketch of a size that fits, then terminal text, a PNG or a GIF of it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vacate/plan.hpp"

namespace vacate {

/// The most tiles that a sketch may have.
struct Extent {
  int rows = 800;
  int cols = 800;
};

/// A room as coloured tiles. A tile that covers several cells is shaded by its share of wall and of
/// people, and shows an exit or fire if any of its cells does.
struct Sketch {
  int rows = 0;
  int cols = 0;
  int block = 1;                   ///< a tile is `block` x `block` cells
  std::vector<std::uint8_t> inks;  ///< [rows * cols] places in the palette
  std::uint32_t hottest = 0;       ///< of a heat map: the count at the top of its scale
  std::string caption;

  bool operator==(const Sketch&) const = default;
};

/// One room's packed planes, on the host, as in `State`. An empty plane has no bit set.
struct Scene {
  std::span<const std::uint64_t> people;
  std::span<const std::uint64_t> fire;
  std::span<const std::uint64_t> smoke;
  // Of a BDI crowd, as cell indices.
  std::span<const std::uint32_t> novices;
  std::span<const std::uint32_t> police;
};

/// Sketches one plan, whose walls it works out once.
class Sketcher {
 public:
  explicit Sketcher(Plan plan, Extent extent = {}, int neighbours = 4);

  /// With the people and the fire that are drawn in the plan.
  [[nodiscard]] Sketch plan() const;
  [[nodiscard]] Sketch scene(const Scene& scene) const;
  /// `counts` has a number per cell, and a tile shows the largest of its own.
  [[nodiscard]] Sketch heat_map(std::span<const std::uint32_t> counts) const;

 private:
  Plan plan_;
  Sketch empty_;
};

/// Where text will be shown.
struct Terminal {
  int lines = 128;
  int columns = 264;
  bool live = false;  ///< a screen, and not a file or a pipe
  bool colour = false;

  /// Colour needs a screen, and no `NO_COLOR` in the environment.
  static Terminal standard_output();
  /// The sketch that fits, with its caption, coordinates and key.
  [[nodiscard]] Extent extent() const;
};

inline constexpr std::string_view kFramesMark = "vacate frames";

// Each of these adds captions, coordinates in cells, and a key to the colours in use.
std::string to_text(const Sketch& sketch, bool colour = false);
/// The bytes of a PNG with the sketches in rows. They must be of one size. `mark` is stored
/// as its software, for `OutputFile` to know its kind by.
std::string to_png(std::span<const Sketch> sketches, std::string_view mark = kFramesMark);
/// The bytes of a GIF that shows them in turn, rests on the last, and repeats. It has
/// `kFramesMark`.
std::string to_gif(std::span<const Sketch> sketches, double frames_per_second);

struct Pictures {
  std::size_t height = 0;
  std::size_t width = 0;
  std::unique_ptr<std::uint8_t[]> pixels;  ///< [sketches, height, width, 3]
};

/// A picture of each. Rooms of one size always get one size of picture, whose key has fire and
/// smoke if `fire` is set.
Pictures to_rgb(std::span<const Sketch> sketches, bool fire);

}  // namespace vacate
