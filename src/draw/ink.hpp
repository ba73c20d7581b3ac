// The one palette of sketches, terminal text, PNGs and GIFs, and the key that explains it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "vacate/draw.hpp"

namespace vacate::draw {

using Ink = std::uint8_t;

/// The level of a tile that is all wall, or all people.
inline constexpr int kFull = 7;

/// The first 128 inks are floor with so much wall and so many people, in clear air or in smoke.
struct Mix {
  int walls = 0;
  int people = 0;
  bool smoke = false;

  static constexpr Mix of(Ink ink) { return {ink % 8, ink / 8 % 8, ink >= 64}; }
  [[nodiscard]] constexpr Ink ink() const {
    return static_cast<Ink>(walls + 8 * people + (smoke ? 64 : 0));
  }
};

inline constexpr Ink kFloor = Mix{}.ink();
inline constexpr Ink kWall = Mix{.walls = kFull}.ink();
inline constexpr Ink kPerson = Mix{.people = kFull}.ink();
inline constexpr Ink kSmoke = Mix{.smoke = true}.ink();
inline constexpr Ink kExit = 128;
inline constexpr Ink kFire = 129;
inline constexpr Ink kNoWayOut = 130;
inline constexpr Ink kPaper = 131;
inline constexpr Ink kLettering = 132;
inline constexpr Ink kRuling = 133;
inline constexpr Ink kNovice = 134;
inline constexpr Ink kPolice = 135;
inline constexpr Ink kCoolest = 160;
inline constexpr int kHeatLevels = 36;

constexpr bool is_mix(Ink ink) { return ink < kExit; }

struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
};

const std::array<Colour, 256>& palette();
/// What stands for an ink in text.
char symbol(Ink ink);

struct KeyEntry {
  Ink ink;
  std::string_view name;
};

/// The kinds of tile that the sketches have, heat aside.
std::vector<KeyEntry> key_of(std::span<const Sketch> sketches);

/// The distance between labelled cells: 1, 2, 5, 10, 20 and so on, the first that is `least` or
/// more.
int label_pitch(int least);

}  // namespace vacate::draw
