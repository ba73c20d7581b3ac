// In `vacate-torch`, a run's folder is loaded on the spot.
#include "frame/command.hpp"
#include "frame/trial.hpp"
#include "vacate/run_folder.hpp"

namespace vacate::cli {

Trial trained_trial(const TrialOptions& options) {
  const RoomsConfig config = announced_config(options.room);
  return {config, load_policy(options.policy, config)};
}

}  // namespace vacate::cli
