#include "draw/ink.hpp"

namespace vacate::draw {
namespace {

Colour blend(Colour from, Colour to, int parts, int whole) {
  const auto channel = [&](int a, int b) {
    return static_cast<std::uint8_t>(a + (b - a) * parts / whole);
  };
  return {channel(from.red, to.red), channel(from.green, to.green), channel(from.blue, to.blue)};
}

// The hues follow Okabe and Ito's set, which colour-blind readers can tell apart.
std::array<Colour, 256> mix_palette() {
  constexpr Colour kClear{248, 247, 243};
  constexpr Colour kSmoky{178, 174, 170};
  constexpr Colour kBlue{0, 114, 178};
  constexpr Colour kStone{48, 52, 60};
  std::array<Colour, 256> colours{};
  for (Ink ink = 0; is_mix(ink); ++ink) {
    const Mix mix = Mix::of(ink);
    const Colour floor = blend(mix.smoke ? kSmoky : kClear, kBlue, mix.people, kFull);
    colours[ink] = blend(floor, kStone, mix.walls, kFull);
  }
  colours[kExit] = {0, 178, 105};
  colours[kFire] = {226, 84, 0};
  colours[kNoWayOut] = {222, 160, 198};
  colours[kNovice] = {86, 180, 233};
  colours[kPolice] = {240, 200, 20};
  colours[kPaper] = {255, 255, 255};
  colours[kLettering] = {40, 40, 40};
  colours[kRuling] = {222, 221, 216};

  constexpr std::array<Colour, 4> kHeat{
      {{255, 238, 170}, {252, 170, 70}, {222, 60, 40}, {120, 0, 50}}};
  constexpr int kLevelsBetween = kHeatLevels / 3;
  for (int level = 0; level < kHeatLevels; ++level) {
    const int stop = level / kLevelsBetween;
    colours[kCoolest + level] =
        blend(kHeat[stop], kHeat[stop + 1], level % kLevelsBetween, kLevelsBetween);
  }
  return colours;
}

}  // namespace

const std::array<Colour, 256>& palette() {
  static const std::array<Colour, 256> kColours = mix_palette();
  return kColours;
}

char symbol(Ink ink) {
  if (ink >= kCoolest) return static_cast<char>('1' + (ink - kCoolest) * 9 / kHeatLevels);
  if (ink == kExit) return 'E';
  if (ink == kFire) return '*';
  if (ink == kNoWayOut) return 'x';
  if (ink == kNovice) return 'N';
  if (ink == kPolice) return '!';
  const Mix mix = Mix::of(ink);
  if (2 * mix.walls > kFull) return '#';
  if (mix.people > 0) return 2 * mix.people > kFull ? 'P' : 'p';
  if (mix.smoke) return '~';
  return mix.walls > 0 ? '+' : '.';
}

std::vector<KeyEntry> key_of(std::span<const Sketch> sketches) {
  std::array<bool, 256> used{};
  for (const Sketch& sketch : sketches) {
    for (const Ink ink : sketch.inks) used[ink] = true;
  }
  for (Ink ink = 0; is_mix(ink); ++ink) {
    if (!used[ink]) continue;
    const Mix mix = Mix::of(ink);
    if (mix.walls > 0) used[kWall] = true;
    if (mix.people > 0) used[kPerson] = true;
    if (mix.smoke) used[kSmoke] = true;
  }
  std::vector<KeyEntry> key{{kWall, "wall"},     {kExit, "exit"},          {kPerson, "person"},
                            {kNovice, "novice"}, {kPolice, "police"},      {kFire, "fire"},
                            {kSmoke, "smoke"},   {kNoWayOut, "no way out"}};
  std::erase_if(key, [&](const KeyEntry& entry) { return !used[entry.ink]; });
  return key;
}

int label_pitch(int least) {
  for (int decade = 1;; decade *= 10) {
    for (const int digit : {1, 2, 5}) {
      if (digit * decade >= least) return digit * decade;
    }
  }
}

}  // namespace vacate::draw
