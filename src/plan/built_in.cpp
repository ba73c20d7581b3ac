#include "vacate/plan.hpp"

namespace vacate {
namespace {

Plan named(std::string name, std::string_view text) {
  const Plan plan = parse_plan(text);
  return {plan.rows(), plan.cols(), {plan.cells().begin(), plan.cells().end()}, std::move(name)};
}

}  // namespace

Plan paper_plan() {
  return named("paper",
               "########\n"
               "#......#\n"
               "E...#..#\n"
               "#...#..#\n"
               "#...#..#\n"
               "#...#..E\n"
               "#......#\n"
               "########\n");
}

Plan lopsided_plan() {
  return named("lopsided",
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
               "#####E######\n");
}

}  // namespace vacate
