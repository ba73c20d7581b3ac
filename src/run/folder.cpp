#include "vacate/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <format>

#include "run/general/weights.hpp"
#include "run/history.hpp"
#include "run/tensorboard.hpp"
#include "vacate/base/options.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/error.hpp"
#include "vacate/room_options.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCheckpoint = "checkpoint-";
constexpr std::string_view kEvents = "events.out.tfevents.";

[[noreturn]] void cannot_write(const fs::path& path,
                               std::error_code cause = {errno, std::generic_category()}) {
  throw WriteError(
      std::format("cannot write {} ({}): choose another place", path.string(), cause.message()));
}

void append(const fs::path& path, std::string_view bytes) {
  if (std::FILE* file = std::fopen(path.c_str(), "a")) {
    const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    if (std::fclose(file) == 0 && written) return;
  }
  cannot_write(path);
}

/// A descriptor of a file or folder, closed with its last copy.
std::shared_ptr<int> opened(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) cannot_write(path);
  return {new int(descriptor), [](const int* held) {
            close(*held);
            delete held;
          }};
}

fs::path create_numbered_folder(std::string_view plan) {
  std::string name = fs::path(plan).stem().string();
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return OutputFolder(std::nullopt, name.empty() ? "room" : name).name();
}

/// Those whose names start so, in order.
std::vector<fs::path> files_in(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(folder, absent)) {
    if (file.filename().string().starts_with(prefix)) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> checkpoints_in(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder, kCheckpoint);
  // A copy that someone made under a longer name is neither resumed nor removed.
  const std::size_t length = std::format("{}{:013}.safetensors", kCheckpoint, 0).size();
  std::erase_if(files, [&](const fs::path& file) {
    return file.filename().string().size() != length || file.extension() != ".safetensors";
  });
  return files;
}

/// What `OutputFile` leaves of our files when its process is killed.
std::vector<fs::path> partial_files_in(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder, std::format(".{}", kCheckpoint));
  for (const char* name : {kSettingsFile, kMetricsFile, kWeightsFile, kResultFile, kEpisodeFile,
                           kScoresFile, kReportFile}) {
    std::ranges::copy(files_in(folder, std::format(".{}.", name)), std::back_inserter(files));
  }
  return files;
}

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// One row. It starts with `updates`, `transitions` and `seconds`.
Table table_of(const Metrics& metrics, const Evaluation* greedy) {
  Table table{.rows = {{}}};
  const auto add = [&](std::string name, auto value) {
    table.columns.push_back(std::move(name));
    table.rows[0].push_back(static_cast<double>(value));
  };
  const Statistics& ended = metrics.episodes;
  const double count = ended.episodes > 0 ? static_cast<double>(ended.episodes) : NAN;
  add("updates", metrics.updates);
  add("transitions", metrics.transitions);
  add("seconds", metrics.seconds);
  add("rate", metrics.rate);
  add("loss", metrics.loss);
  add("episodes", ended.episodes);
  add("cleared", static_cast<double>(ended.cleared) / count);
  add("steps", static_cast<double>(ended.steps) / count);
  add("reward", ended.reward / count);
  add("evacuated", static_cast<double>(ended.evacuated) / count);
  add("casualties", static_cast<double>(ended.casualties) / count);
  add("greedy_cleared", greedy != nullptr ? greedy->cleared.mean : NAN);
  add("greedy_steps", greedy != nullptr ? greedy->steps.mean : NAN);
  add("greedy_casualties", greedy != nullptr ? greedy->casualties.mean : NAN);
  for (std::size_t i = 0; i < kPhases.size(); ++i) {
    add(std::format("{}_seconds", kPhases.at(i)), metrics.phases.at(i));
  }
  add("emptied", static_cast<double>(ended.emptied) / count);
  add("greedy_emptied", greedy != nullptr ? greedy->emptied.mean : NAN);
  return table;
}

std::string csv_rows(const Table& table) {
  std::string csv;
  for (const std::vector<double>& row : table.rows) {
    for (const double value : row) {
      if (value == std::trunc(value)) {
        csv += std::format("{:.0f}", value);
      } else if (!std::isnan(value)) {
        csv += std::format("{:.7g}", value);
      }
      csv += ',';
    }
    csv.back() = '\n';
  }
  return csv;
}

/// The last row is of now, and the others are as far before it as their `seconds` say.
std::string event_rows(const Table& table) {
  const double now = seconds_since_1970();
  std::string events;
  for (const std::vector<double>& row : table.rows) {
    events += tensorboard::scalars(now + row[2] - table.rows.back()[2],
                                   static_cast<std::uint64_t>(row[0]),
                                   std::span(table.columns).subspan(1), std::span(row).subspan(1));
  }
  return events;
}

}  // namespace

RunFolder::RunFolder(fs::path path, std::string_view name, bool resume)
    : path_(path.empty() ? create_numbered_folder(name) : std::move(path)) {
  const auto taken = [&] {
    return InputError(std::format(
        "{} already exists, and is never written over; choose another --out{}", path_.string(),
        fs::exists(path_ / kSettingsFile) ? ", or go on with --resume" : ", or leave it out"));
  };
  std::error_code unknown;
  if (fs::exists(path_, unknown) && !fs::is_directory(path_, unknown)) throw taken();
  if (fs::create_directories(path_, unknown); unknown) cannot_write(path_, unknown);
  const std::shared_ptr<int> folder = opened(path_);
  lock_ = folder;
  if (flock(*folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(std::format(
        "another process is training in {}; stop it, or choose another --out", path_.string()));
  }
  const std::vector<fs::path> partial = partial_files_in(path_);
  const bool resumed = resume && fs::exists(path_ / kSettingsFile, unknown);
  if (!resumed && files_in(path_, "").size() > partial.size()) throw taken();
  for (const fs::path& file : partial) fs::remove(file, unknown);
}

void RunFolder::save_settings(Record settings, const RoomsConfig& config, const Record& extra) {
  provenance_ = provenance(settings.set("run-format", kRunFormat), config);
  save(kSettingsFile, Record(provenance_).merge(extra).json() + "\n");
}

void RunFolder::start_after(std::int64_t updates) {
  Table kept = table_of({}, nullptr);
  const Table earlier = updates > 0 ? read_metrics(path_) : Table();
  if (!earlier.rows.empty() && earlier.columns != kept.columns) {
    throw InputError(std::format("the columns of {} have been changed; restore it, or move it away",
                                 (path_ / kMetricsFile).string()));
  }
  kept.rows = earlier.rows;
  std::erase_if(kept.rows, [&](const std::vector<double>& row) {
    return !(row[0] >= 0 && row[0] <= static_cast<double>(updates));
  });
  std::string header;
  for (const std::string& column : kept.columns) header += column + ',';
  header.back() = '\n';
  save(kMetricsFile, header + csv_rows(kept));

  std::error_code absent;
  for (const char* name : {kResultFile, kEpisodeFile, kScoresFile})
    fs::remove(path_ / name, absent);
  for (const fs::path& file : files_in(path_, kEvents)) fs::remove(file, absent);
  // A TensorBoard that is running reads on in a file whose name sorts later.
  const double now = seconds_since_1970();
  events_ = path_ / std::format("{}{:.3f}.vacate", kEvents, now);
  append(events_, tensorboard::first_event(now) + event_rows(kept));
}

void RunFolder::add(const Metrics& metrics, const Evaluation* greedy) const {
  const Table row = table_of(metrics, greedy);
  append(path_ / kMetricsFile, csv_rows(row));
  append(events_, event_rows(row));
}

void RunFolder::save_checkpoint(const Checkpoint& checkpoint, std::int64_t updates) const {
  const std::string name = std::format("{}{:013}.safetensors", kCheckpoint, updates);
  save(name, encode_safetensors(checkpoint));
  const std::vector<fs::path> all = checkpoints_in(path_);
  std::error_code absent;
  for (std::size_t i = 0; i + 2 < all.size(); ++i) fs::remove(all[i], absent);
}

void RunFolder::save_weights(const Weights& weights) const {
  write_safetensors(path_ / kWeightsFile, weights);
}

void RunFolder::save_result(Record result) const {
  save(kResultFile, result.merge(provenance_).json() + "\n");
}

void RunFolder::save(const fs::path& name, std::string_view bytes) const {
  const fs::path file = path_ / name;
  OutputFile(file, {name.extension().native()}).write(bytes);
  // On the disk, and under its name, before anything older is removed.
  for (const fs::path& each : {file, path_}) {
    if (fsync(*opened(each)) != 0 && errno != EINVAL) cannot_write(file);
  }
}

void resume_from(const fs::path& folder, Trainer& trainer) {
  const std::vector<fs::path> all = checkpoints_in(folder);
  if (all.empty()) {
    if (std::error_code unknown; !fs::exists(folder / kWeightsFile, unknown)) return;
    throw InputError(
        std::format("{} has weights but no checkpoint, and starting again would write over them; "
                    "restore a checkpoint, or choose another --out",
                    folder.string()));
  }
  try {
    trainer.restore(read_stored_tensors(all.back()));
  } catch (const InputError& error) {
    const std::string remedy = all.size() > 1 ? "remove it, and --resume will start from " +
                                                    all[all.size() - 2].filename().string()
                                              : "restore it, or start anew with another --out";
    throw InputError(
        std::format("cannot resume from {}: {}; {}", all.back().string(), error.what(), remedy));
  }
}

SavedRun read_run(const fs::path& folder) {
  if (folder == kGeneralPolicy && !has_settings(folder)) {
    return {general_recipe(), weights_of(decode_safetensors(general_weights()))};
  }
  const Record settings = read_run_settings(folder);
  if (std::error_code unknown; !fs::exists(folder / kWeightsFile, unknown)) {
    throw InputError(std::format(
        "{} has no {}; wait for its first checkpoint, or with --seeds give one seed's folder",
        folder.string(), kWeightsFile));
  }
  SavedRun run;
  assign_settings(settings, options_of(run.recipe.agent));
  assign_settings(settings, options_of(run.recipe.training));
  run.weights = read_safetensors(folder / kWeightsFile);
  return run;
}

}  // namespace vacate
