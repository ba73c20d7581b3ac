// `vacate eval`: how well a policy does on starts that training never saw.
#include <format>

#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/plan_file.hpp"
#include "vacate/trial.hpp"

namespace vacate::cli {
namespace {

struct Eval {
  static constexpr std::string_view kName = "eval";
  static constexpr std::string_view kSummary = "Evaluate a policy beside the lower bound";

  TrialOptions trial;
  EvalOptions evaluation;
  std::optional<std::string> csv;

  static void fields(auto& self, auto&& field) {
    TrialOptions::fields(self.trial, field);
    EvalOptions::fields(self.evaluation, field);
    field("csv", self.csv, "Save a row per episode in this file", Use::output());
  }

  void take_defaults(bool has_room) {
    find_policy(trial, load_run).take_defaults(trial.room, has_room);
  }

  [[nodiscard]] Result run() const {
    const auto [config, policy] = make_trial(trial, load_run);
    std::optional<OutputFile> rows;
    if (csv) rows = OutputFile(*csv, {".csv"}, files_of(config.plans), kCsvHeader);

    ProgressBar bar("evaluating");
    const Evaluation result =
        evaluate(config, policy, evaluation, [&](double done) { bar.update(done); });
    if (rows) rows->write(to_csv(result));
    const std::optional<Evaluation> routes = routes_beside(result, config, evaluation);
    if (!routes) return {config, to_record(result), describe(result)};
    return {config, to_record(result).set("routes", to_record(*routes)),
            std::format("{}On the first {} starts, --policy routes takes {:.2f} steps, with {:.2f} "
                        "casualties.\n",
                        describe(result), routes->episodes.size(), routes->steps.mean,
                        routes->casualties.mean)};
  }
};

const Registration<Eval> kEval;

}  // namespace
}  // namespace vacate::cli
