// `vacate train` and `vacate paper`.
#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/run.hpp"
#include "vacate/study/paper.hpp"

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

struct Paper : PaperOptions {
  static constexpr std::string_view kName = "paper";
  static constexpr std::string_view kSummary = kPaperSummary;

  [[nodiscard]] Result run() const { return repeat_the_paper(*this); }
};

const Registration<Train> kTrain;
const Registration<Paper> kPaper;

}  // namespace
}  // namespace vacate::cli
