// What a command prints at its end.

#include <print>

#include "frame/command.hpp"
#include "vacate/room_options.hpp"

namespace vacate::cli {

void print(const Result& result, const Record& settings, bool json) {
  const RoomsConfig& config = result.config;
  if (json) {
    Record values = result.values;
    if (!config.plans.empty() && text_at(values, "unreachable") == "null") {
      values.set("unreachable", unreachable_cells(config));
    }
    std::println("{}", values.merge(provenance(settings, config)).json());
    return;
  }
  std::print("{}", result.text);
  if (config.plans.empty()) return;
  std::println("\nvacate {}, {}, seed {}, {} ({})", version(), config.plans[0].name(), config.seed,
               config.device.name(), config.device.hardware());
}

}  // namespace vacate::cli
