#include "vacate/plan_file.hpp"

namespace vacate {

Plan paper_plan() {
  constexpr std::string_view kText =
      "########\n"
      "#......#\n"
      "E...#..#\n"
      "#...#..#\n"
      "#...#..#\n"
      "#...#..E\n"
      "#......#\n"
      "########\n";
  return decode_plan(kText, {}, "paper");
}

Plan lopsided_plan() {
  constexpr std::string_view kText =
      "############\n"
      "E..........#\n"
      "#..........#\n"
      "#..........#\n"
      "#....##....#\n"
      "#....##....#\n"
      "#..........#\n"
      "#..........#\n"
      "E..........#\n"
      "#..........#\n"
      "#..........#\n"
      "#####E######\n";
  return decode_plan(kText, {}, "lopsided");
}

}  // namespace vacate
