#include "vacate/room_options.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "vacate/error.hpp"

namespace vacate {

RoomsConfig make_config(const RoomOptions& options) {
  RoomsConfig config;
  config.people = options.people;
  config.density = options.density;
  if (options.room == "paper" || options.room == "lopsided") {
    const bool paper = options.room == "paper";
    config.plans = {paper ? paper_plan() : lopsided_plan()};
    if (!options.people && !options.density) config.people = paper ? 18 : 50;
  } else {
    const std::ifstream file(options.room);
    if (!file) {
      throw InputError(fmt::format("cannot open {}: give paper, lopsided or a file", options.room));
    }
    std::ostringstream text;
    text << file.rdbuf();
    config.plans = {parse_plan(text.str())};
  }
  config.max_steps = options.max_steps;
  config.seed = options.seed;
  config.device = Device::parse(options.device);
  config.threads = options.threads;
  return config;
}

}  // namespace vacate
