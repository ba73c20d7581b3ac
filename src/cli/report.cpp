// `vacate report`: one page about a run, or about several side by side.

#include <algorithm>
#include <format>

#include "frame/command.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/error.hpp"
#include "vacate/run_folder.hpp"

namespace vacate::cli {
namespace {

struct Report {
  static constexpr std::string_view kName = "report";
  static constexpr std::string_view kSummary = "Compare training runs, in a table and an HTML page";
  static constexpr std::string_view kPositional = "runs";

  std::vector<std::string> runs;
  std::optional<std::string> out;

  static void fields(auto& self, auto&& field) {
    field("runs", self.runs, "Folders that 'vacate train' wrote, or folders of those",
          Use::input());
    field("out", self.out, "Save the page in this file (.html)", Use::output());
  }

  [[nodiscard]] Result run() const {
    if (runs.empty()) throw InputError("name some runs, as in 'vacate report runs/paper-1'");
    std::optional<OutputFile> page;
    if (out) page = OutputFile(*out, {".html"}, {}, kReportMark);
    std::vector<RunSet> sets;
    for (const std::string& folder : runs) {
      std::ranges::move(read_run_sets(folder), std::back_inserter(sets));
    }
    // Folders of one name are told apart by their paths.
    std::vector<std::string> names(sets.size());
    std::ranges::transform(sets, names.begin(), &RunSet::name);
    std::vector<Record> records;
    for (RunSet& set : sets) {
      if (std::ranges::count(names, set.name) > 1) set.name = set.folder.string();
      records.push_back(to_record(set));
    }
    if (page) page->write(to_html(sets));
    return {{},
            Record().set("runs", records),
            describe(sets) + (page ? std::format("saved {}\n", *out) : "")};
  }
};

const Registration<Report> kReport;

}  // namespace
}  // namespace vacate::cli
