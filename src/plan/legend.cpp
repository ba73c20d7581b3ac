#include "plan/legend.hpp"

#include <cmath>
#include <format>

#include "base/words.hpp"
#include "plan/prose.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

constexpr std::array<std::string_view, 5> kNames{"floor", "wall", "exit", "person", "fire"};
constexpr std::string_view kKinds = "floor, wall, exit, person or fire";

std::optional<Cell> kind_called(std::string_view word) {
  for (std::size_t kind = 0; kind < kNames.size(); ++kind) {
    if (same_word(word, kSymbols.substr(kind, 1))) return static_cast<Cell>(kind);
  }
  return kind_named(word);
}

/// A symbol as `--legend` takes it, or a stand-in if it is unfit to print.
std::string spelling(const std::string& symbol) {
  if (symbol == " ") return "space";
  if (const auto number = number_written(symbol); number && symbol.contains(',')) {
    return decimal(*number);
  }
  return quote(symbol) == '"' + symbol + '"' && symbol != "'" ? symbol : "SYMBOL";
}

}  // namespace

Legend::Legend(std::span<const std::string> lists, std::string_view format_list) {
  for (std::size_t kind = 0; kind < kNames.size(); ++kind) {
    define(kSymbols.substr(kind, 1), static_cast<Cell>(kind));
    define(kNames[kind], static_cast<Cell>(kind));
  }
  define("W", Cell::wall);
  define_list(format_list);
  for (const std::string& list : lists) define_list(list);
  for (int letter = 0; letter < 26; ++letter) {
    std::optional<Cell>& capital = characters_['A' + letter];
    std::optional<Cell>& small = characters_['a' + letter];
    if (!small) small = capital;
    if (!capital) capital = small;
  }
}

void Legend::define_list(std::string_view list) {
  for (const auto& [symbol, kind] : entries_of(list)) {
    if (symbol.empty() || same_word(symbol, "space")) {
      define(" ", kind);
    } else {
      define(same_word(symbol, "empty") ? "" : symbol, kind);
    }
  }
}

std::optional<Cell> kind_named(std::string_view word) {
  const auto* name = std::ranges::find_if(kNames, [&](auto each) { return same_word(word, each); });
  if (name == kNames.end()) return std::nullopt;
  return static_cast<Cell>(name - kNames.begin());
}

std::optional<double> number_written(std::string_view symbol) {
  if (!symbol.contains(',')) return number_in<double>(symbol);
  if (symbol.starts_with(',') || symbol.ends_with(',')) return std::nullopt;
  std::string with_point(symbol);
  std::ranges::replace(with_point, ',', '.');
  return number_in<double>(with_point);
}

std::vector<std::pair<std::string_view, Cell>> entries_of(std::string_view list) {
  std::vector<std::pair<std::string_view, Cell>> entries;
  while (!trim(list).empty()) {
    // The search skips a character, so that a comma or an equals sign can be a symbol.
    const std::size_t equals = list.find('=', 1);
    std::string_view rest = equals == std::string_view::npos ? "" : list.substr(equals + 1);
    const std::optional<Cell> kind = kind_called(trim(cut(rest, ',')));
    const std::string_view symbol = trim(list.substr(0, equals));
    if (!kind || (symbol.size() > 1 && symbol.find(',') != std::string_view::npos)) {
      throw InputError(std::format(
          "--legend cannot read {}: write SYMBOL=KIND with commas between, where KIND is {}",
          quote(list), kKinds));
    }
    entries.emplace_back(symbol, *kind);
    list = rest;
  }
  return entries;
}

// Later definitions go in front, where a search meets them first.
void Legend::define(std::string_view symbol, Cell cell) {
  if (const std::optional<double> number = number_in<double>(symbol)) {
    numbers_.emplace(numbers_.begin(), *number, cell);
    for (int digit = 0; digit < 10; ++digit) {
      if (*number == digit) characters_['0' + digit] = cell;
    }
  } else if (symbol.size() == 1) {
    characters_[static_cast<unsigned char>(symbol[0])] = cell;
  } else {
    words_.emplace(words_.begin(), symbol, cell);
  }
}

std::optional<Cell> Legend::find(double number) const {
  for (const auto& [value, cell] : numbers_) {
    if (value == number || (std::isnan(value) && std::isnan(number))) return cell;
  }
  return std::nullopt;
}

std::optional<Cell> Legend::find_long(std::string_view symbol) const {
  if (const std::optional<double> number = number_written(symbol)) return find(*number);
  std::optional<Cell> in_other_case;
  for (const auto& [word, cell] : words_) {
    if (word == symbol) return cell;
    if (!in_other_case && same_word(word, symbol)) in_other_case = cell;
  }
  return in_other_case;
}

bool UnknownSymbols::has(std::string_view symbol) const {
  return std::ranges::find(sightings_, symbol, &Sighting::symbol) != sightings_.end();
}

void UnknownSymbols::add(std::string_view symbol, std::string place) {
  constexpr std::size_t kMost = 8;
  sightings_.push_back({std::string(symbol), std::move(place)});
  if (sightings_.size() == kMost) throw_if_any();
}

void UnknownSymbols::throw_if_any() const {
  if (sightings_.empty()) return;
  std::string found;
  std::string list;
  for (const auto& [symbol, place] : sightings_) {
    found += std::format("{}{} at {}", found.empty() ? "" : "; ", quote(symbol), place);
    list += std::format("{}{}=KIND", list.empty() ? "" : ",", spelling(symbol));
  }
  const bool words = std::ranges::any_of(sightings_, [](const Sighting& each) {
    return std::ranges::count_if(each.symbol, is_letter) > 2 || has_word(each.symbol);
  });
  const bool one = sightings_.size() == 1;
  throw InputError(
      std::format("unknown symbol{} {}. Say what {} means with --legend '{}', where KIND is {}{}",
                  one ? "" : "s", found, one ? "it" : "each", list, kKinds,
                  words ? "; but delete the cells of a key or a note" : ""));
}

}  // namespace vacate::plan
