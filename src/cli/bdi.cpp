// `vacate bdi`: Lee and Son's study of people who learn how far to trust their beliefs.

#include <format>

#include "frame/command.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/bdi_study.hpp"
#include "vacate/room_options.hpp"

namespace vacate::cli {
namespace {

struct Bdi {
  static constexpr std::string_view kName = "bdi";
  static constexpr std::string_view kSummary = "Train and test a BDI crowd after a bomb";

  std::optional<std::string> out;
  StudyOptions study;
  BdiOptions crowd;
  RoomOptions room{.room = "site", .neighbours = kCrowdNeighbours};

  static void fields(auto& self, auto&& field) {
    field("out", self.out, "A new folder for the results; by default runs/bdi-N", Use::output());
    StudyOptions::fields(self.study, field);
    BdiOptions::fields(self.crowd, field);
    RoomOptions::fields(self.room, field);
  }

  [[nodiscard]] Result run() const {
    const BdiModel model(crowd);
    const RoomsConfig config = bdi_config(announced_config(room), model);
    check_study(config, model, study);
    const OutputFolder folder(out, kName);
    folder.save("beliefs.json", model.beliefs.text());

    ProgressBar bar("studying");
    const Study result = run_study(config, model, study, [&](double done) { bar.update(done); });
    for (const auto& [name, text] : to_files(result)) folder.save(name, text);
    const Record values = to_record(result).set("folder", folder.name());
    folder.save("result.json", Record(values).merge(provenance(settings_of(*this), config)).json());
    return {config, values, std::format("{}\nsaved in {}\n", describe(result), folder.name())};
  }
};

const Registration<Bdi> kBdi;

}  // namespace
}  // namespace vacate::cli
