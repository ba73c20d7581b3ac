#include "vacate/run_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>

#include "vacate/error.hpp"
#include "vacate/output_file.hpp"
#include "vacate/provenance.hpp"
#include "vacate/settings.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSettings = "settings.json";
constexpr const char* kMetrics = "metrics.csv";
constexpr const char* kWeights = "weights.safetensors";
constexpr const char* kResult = "result.json";
constexpr const char* kFormat = "run-format";

[[noreturn]] void cannot_write(const fs::path& path, std::error_code cause) {
  throw InputError(fmt::format("cannot write {} ({}); free some space or choose another --out",
                               path.string(), cause.message()));
}

/// `mode` is that of `fopen`.
void write_text(const fs::path& path, const char* mode, const std::string& text) {
  if (std::FILE* file = std::fopen(path.c_str(), mode)) {
    const bool written = std::fputs(text.c_str(), file) >= 0;
    if (std::fclose(file) == 0 && written) return;
  }
  cannot_write(path, {errno, std::generic_category()});
}

/// Returns whether this call made it.
bool create_folder(const fs::path& path) {
  std::error_code failure;
  const bool created = fs::create_directories(path, failure);
  if (failure) cannot_write(path, failure);
  return created;
}

fs::path create_numbered_folder(const std::vector<Plan>& plans) {
  std::string name = plans.empty() ? "" : fs::path(plans.front().name()).stem().string();
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  for (int number = 1;; ++number) {
    fs::path path = fmt::format("runs/{}-{}", name.empty() ? "room" : name, number);
    if (std::error_code unknown; !fs::exists(path, unknown) && create_folder(path)) return path;
  }
}

}  // namespace

RunFolder::RunFolder(fs::path path, RoomsConfig config)
    : path_(std::move(path)), config_(std::move(config)) {
  std::error_code unknown;
  if (fs::exists(path_, unknown) &&
      !(fs::is_directory(path_, unknown) && fs::is_empty(path_, unknown))) {
    throw InputError(fmt::format(
        "{} already exists, and a run is never written over; choose another --out, or leave it out",
        path_.string()));
  }
}

void RunFolder::start(Record settings) {
  if (path_.empty()) path_ = create_numbered_folder(config_.plans);
  create_folder(path_);
  provenance_ = provenance(settings.set(kFormat, kRunFormat), config_);
  // Created exclusively, so that of two runs given one folder the second stops here.
  write_text(path_ / kSettings, "wx", provenance_.json() + "\n");
  write_text(path_ / kMetrics, "w",
             "updates,transitions,seconds,rate,loss,episodes,cleared,steps,reward,casualties\n");
}

void RunFolder::add(const Metrics& metrics) const {
  const Statistics& ended = metrics.episodes;
  const auto mean = [&](auto sum) {
    if (ended.episodes == 0) return std::string();
    return fmt::format("{:.6g}", static_cast<double>(sum) / static_cast<double>(ended.episodes));
  };
  write_text(path_ / kMetrics, "a",
             fmt::format("{},{},{:.3f},{:.6g},{:.6g},{},{},{},{},{}\n", metrics.updates,
                         metrics.transitions, metrics.seconds, metrics.rate, metrics.loss,
                         ended.episodes, mean(ended.cleared), mean(ended.steps), mean(ended.reward),
                         mean(ended.casualties)));
}

void RunFolder::save_weights(const Weights& weights) const {
  write_safetensors(path_ / kWeights, weights);
}

void RunFolder::save_result(Record result) const {
  OutputFile(path_ / kResult, {".json"}, {}).write(result.merge(provenance_).json() + "\n");
}

SavedRun read_run(const fs::path& folder) {
  std::error_code unknown;
  if (!fs::is_regular_file(folder / kSettings, unknown)) {
    throw InputError(fmt::format("{} has no {}; give a folder that 'vacate train' wrote",
                                 folder.string(), kSettings));
  }
  // The format comes first: another version's settings may not be readable.
  int format = 0;
  read_settings(folder / kSettings, std::array{Option{kFormat, &format}});
  if (format != kRunFormat) {
    throw InputError(fmt::format(
        "{} has {} {}, and this version reads {}; use the version that wrote it, or train again",
        (folder / kSettings).string(), kFormat, format, kRunFormat));
  }
  if (!fs::exists(folder / kWeights, unknown)) {
    throw InputError(fmt::format("{} has no {}; let its training finish, or train again",
                                 folder.string(), kWeights));
  }
  SavedRun run;
  read_settings(folder / kSettings, options_of(run.options));
  run.weights = read_safetensors(folder / kWeights);
  return run;
}

}  // namespace vacate
