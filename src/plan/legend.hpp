// What the symbols of a file mean, and the message for those that nobody has explained.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vacate/plan.hpp"

namespace vacate::plan {

/// The symbol that a plan's text has for each `Cell`.
inline constexpr std::string_view kSymbols = ".#EP*";

/// The symbols and kinds of a list such as `_=floor,F=wall`, in its order.
std::vector<std::pair<std::string_view, Cell>> entries_of(std::string_view list);
/// The kind that `floor`, `wall`, `exit`, `person` or `fire` names.
std::optional<Cell> kind_named(std::string_view word);
/// A number, with a decimal point or a decimal comma.
std::optional<double> number_written(std::string_view symbol);

class Legend {
 public:
  /// `kSymbols`, `W` and the cells' names; over them the format's own list; over that the user's.
  explicit Legend(std::span<const std::string> lists = {}, std::string_view format_list = {});

  /// A symbol is a character, a word or a number. Letter case counts only where the legend has
  /// both, and numbers compare by value.
  [[nodiscard]] std::optional<Cell> find(std::string_view symbol) const {
    if (symbol.size() == 1) return characters_[static_cast<unsigned char>(symbol[0])];
    return find_long(symbol);
  }
  [[nodiscard]] std::optional<Cell> find(double number) const;

 private:
  [[nodiscard]] std::optional<Cell> find_long(std::string_view symbol) const;
  void define(std::string_view symbol, Cell cell);
  void define_list(std::string_view list);

  std::array<std::optional<Cell>, 256> characters_;
  std::vector<std::pair<double, Cell>> numbers_;
  std::vector<std::pair<std::string, Cell>> words_;
};

/// Gathers a file's unknown symbols, so that one message gives the whole legend that is missing.
class UnknownSymbols {
 public:
  [[nodiscard]] bool has(std::string_view symbol) const;
  /// Throws once the message is full.
  void add(std::string_view symbol, std::string place);
  void throw_if_any() const;

 private:
  struct Sighting {
    std::string symbol;
    std::string place;
  };
  std::vector<Sighting> sightings_;
};

}  // namespace vacate::plan
