#include "plan/colours.hpp"

#include <format>

#include "base/words.hpp"
#include "plan/legend.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

struct NamedColour {
  std::string_view name;
  Pixel colour;
};
constexpr std::array<NamedColour, 12> kNamedColours{{{"black", {0, 0, 0}},
                                                     {"grey", {140, 140, 140}},
                                                     {"gray", {140, 140, 140}},
                                                     {"white", {255, 255, 255}},
                                                     {"red", {230, 20, 20}},
                                                     {"orange", {255, 150, 0}},
                                                     {"yellow", {255, 245, 0}},
                                                     {"green", {20, 170, 50}},
                                                     {"cyan", {0, 230, 240}},
                                                     {"blue", {20, 50, 230}},
                                                     {"purple", {128, 20, 150}},
                                                     {"magenta", {255, 0, 255}}}};

int squared_distance(Pixel a, Pixel b) {
  const auto square = [](int gap) { return gap * gap; };
  return square(a.red - b.red) + square(a.green - b.green) + square(a.blue - b.blue);
}

std::optional<Pixel> hexadecimal(std::string_view symbol) {
  if (symbol.starts_with('#')) symbol.remove_prefix(1);
  std::uint32_t bits = 0;
  const char* last = symbol.data() + symbol.size();
  if (symbol.size() != 6 || std::from_chars(symbol.data(), last, bits, 16).ptr != last) return {};
  const auto level = [&](unsigned shift) { return static_cast<std::uint8_t>(bits >> shift); };
  return Pixel{level(16), level(8), level(0)};
}

}  // namespace

Colours::Colours(const ReadOptions& options) : pooled_(options.pooled) {
  for (const std::string& list : options.legend) {
    for (const auto& [symbol, kind] : entries_of(list)) {
      const auto* named = std::ranges::find_if(
          kNamedColours, [&](const NamedColour& each) { return same_word(each.name, symbol); });
      const bool by_name = named != kNamedColours.end();
      if (const std::optional<Pixel> colour = by_name ? named->colour : hexadecimal(symbol)) {
        entries_.push_back({std::string(symbol), *colour, by_name, kind});
      } else if (!pooled_) {
        throw InputError(
            std::format("for a PNG, --legend takes colours such as #ff0000 or one of {}, not {}",
                        joined(kNamedColours | std::views::transform(&NamedColour::name), ", "),
                        quote(symbol)));
      }
    }
  }
}

Cell Colours::classify(Pixel pixel) {
  const auto on_white = [alpha = pixel.alpha](int level) {
    return static_cast<std::uint8_t>(255 - (255 - level) * alpha / 255);
  };
  pixel = {on_white(pixel.red), on_white(pixel.green), on_white(pixel.blue)};
  if (!entries_.empty()) {
    // A name takes the pixels that are nearer to no other name. A number comes first, and allows
    // only for rounding.
    constexpr int kNearly = 3 * 12 * 12;
    const auto gap = [&](const auto& each) { return squared_distance(pixel, each.colour); };
    const auto rank = [&, nearest =
                              std::ranges::min(kNamedColours, {}, gap).colour](const Entry& entry) {
      if (entry.by_name) return entry.colour == nearest ? kNearly + 1 : INT32_MAX;
      return gap(entry) <= kNearly ? gap(entry) : INT32_MAX;
    };
    // Of equals, the later one.
    Entry& best = *std::ranges::min_element(entries_.rbegin(), entries_.rend(), {}, rank);
    if (rank(best) < INT32_MAX) {
      for (Entry& entry : entries_) entry.seen |= rank(entry) < INT32_MAX;
      return best.kind;
    }
  }
  constexpr int kGreenLead = 40;
  if (pixel.green - std::max(pixel.red, pixel.blue) >= kGreenLead) return Cell::exit;
  const int luma = (299 * pixel.red + 587 * pixel.green + 114 * pixel.blue) / 1000;
  return luma < 128 ? Cell::wall : Cell::floor;
}

void Colours::check_all_seen() const {
  const auto unseen = std::ranges::find(entries_, false, &Entry::seen);
  if (pooled_ || unseen == entries_.end()) return;
  throw InputError(std::format(
      "--legend names {}, and no pixel has that colour: read it off with a colour picker",
      unseen->symbol));
}

}  // namespace vacate::plan
