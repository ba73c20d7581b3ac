// What a command tells its user: the device at the start, the result at the end.

#include <print>

#include "frame/command.hpp"
#include "vacate/provenance.hpp"

namespace vacate::cli {

RoomsConfig announced_config(const RoomOptions& options) {
  RoomsConfig config = make_config(options);
  if (options.device == "auto") {
    std::println(stderr, "device: {} ({})", config.device.name(), config.device.hardware());
  }
  return config;
}

void print(const Result& result, const Record& settings, bool json) {
  const RoomsConfig& config = result.config;
  if (json) {
    std::println("{}", Record(result.values).merge(provenance(settings, config)).json());
    return;
  }
  std::print("{}", result.text);
  if (config.plans.empty()) return;
  std::println("\nvacate {}, {}, seed {}, {} ({})", version(), config.plans[0].name(), config.seed,
               config.device.name(), config.device.hardware());
}

}  // namespace vacate::cli
