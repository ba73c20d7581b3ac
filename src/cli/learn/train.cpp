// `vacate train`: one run or several seeds, in one process or under torchrun.
#include "learn/run.hpp"
#include "libtorch/libtorch.hpp"

namespace vacate::cli {
namespace {

struct Train : RunOptions {
  static constexpr std::string_view kName = "train";
  static constexpr std::string_view kSummary = kTrainSummary;

  Result run() {
    const std::optional<Launch> launch = Launch::from_environment();
    return make_runs(*this, launch ? Ranks(*launch, rank_timeout) : Ranks());
  }
};

const Registration<Train> kTrain;

}  // namespace
}  // namespace vacate::cli
