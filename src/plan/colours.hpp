// What the colours of a picture mean.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vacate/plan_file.hpp"

namespace vacate::plan {

struct Pixel {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
  std::uint8_t alpha;  ///< 255 is opaque

  bool operator==(const Pixel&) const = default;
};

/// Dark is wall, light is floor and green is exit, but for the colours that the legend names.
class Colours {
 public:
  explicit Colours(const ReadOptions& options);

  Cell classify(Pixel pixel);
  /// Refuses a colour of the legend that no pixel had, unless the legend serves other files too.
  void check_all_seen() const;

 private:
  struct Entry {
    std::string symbol;
    Pixel colour;
    bool by_name;
    Cell kind;
    bool seen = false;
  };
  std::vector<Entry> entries_;
  bool pooled_;
};

}  // namespace vacate::plan
