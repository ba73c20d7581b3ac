// `vacate scale`.
#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/study/scaling.hpp"

namespace vacate::cli {
namespace {

struct Scale : ScalingOptions {
  static constexpr std::string_view kName = "scale";
  static constexpr std::string_view kSummary = "Study how speed, memory and evacuation time scale";

  [[nodiscard]] Result run() const {
    return study_scaling(*this, train ? libtorch().training_throughput : nullptr);
  }
};

const Registration<Scale> kScale;

}  // namespace
}  // namespace vacate::cli
