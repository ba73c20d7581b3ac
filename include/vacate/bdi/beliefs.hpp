// The Bayesian network by which a BDI person judges a route (Lee and Son, Figure 3).
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace vacate {

/// The level at which a node is perceived.
enum class Reading : std::uint8_t { low, medium, high, unseen };
inline constexpr std::array<std::string_view, 4> kLevelNames{"low", "medium", "high", "unseen"};

/// The five that are perceived, then the two that are inferred.
inline constexpr std::array<std::string_view, 7> kBeliefNodes{
    "fire", "smoke", "police", "crowd", "distance", "risk", "time"};

/// What a person has perceived of one route.
struct Evidence {
  Reading fire = Reading::unseen;
  Reading smoke = Reading::unseen;
  Reading police = Reading::unseen;
  Reading crowd = Reading::unseen;
  Reading distance = Reading::unseen;

  static constexpr unsigned kKinds = 1024;

  /// From 0 to `kKinds` - 1: the levels as digits in base 4, fire the lowest.
  [[nodiscard]] constexpr unsigned number() const {
    const auto digit = [](Reading level, unsigned place) {
      return static_cast<unsigned>(level) << 2 * place;
    };
    return digit(fire, 0) | digit(smoke, 1) | digit(police, 2) | digit(crowd, 3) |
           digit(distance, 4);
  }
  /// The level of node `node` in the evidence of that number.
  static constexpr Reading level(unsigned number, unsigned node) {
    return static_cast<Reading>(number >> 2 * node & 3U);
  }
};

/// The probabilities of low, medium and high.
using Distribution = std::array<double, 3>;

struct Belief {
  Distribution risk{};
  Distribution time{};  ///< to evacuate
};

class BeliefNetwork {
 public:
  /// The built-in tables.
  BeliefNetwork();
  /// From JSON in the form of `text()`. Any graph without a cycle over the seven nodes will do.
  explicit BeliefNetwork(std::string json);
  static BeliefNetwork read(const std::filesystem::path& file);

  /// The exact posterior, with whatever is unseen summed out.
  [[nodiscard]] const Belief& infer(const Evidence& evidence) const {
    return posteriors_[evidence.number()];
  }
  /// By `Evidence::number`.
  [[nodiscard]] const std::vector<Belief>& posteriors() const { return posteriors_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::vector<Belief> posteriors_;
};

}  // namespace vacate
