#include "frame/trial.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/error.hpp"

namespace vacate::cli {

Trial make_trial(const TrialOptions& options) {
  if (options.policy == "nearest") return {announced_config(options.room), nearest_policy()};
  if (options.policy == "random") return {announced_config(options.room), random_policy()};
  std::error_code unreadable;
  if (std::filesystem::is_directory(options.policy, unreadable)) {
    const LibTorch torch = libtorch();
    const RoomsConfig config = announced_config(options.room);
    return {config, torch.load_policy(options.policy, config)};
  }
  throw InputError(
      fmt::format("--policy takes nearest, random or a folder that 'vacate train' wrote, not '{}'",
                  options.policy));
}

}  // namespace vacate::cli
