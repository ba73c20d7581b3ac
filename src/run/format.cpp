// The one place where a run's format is looked at. Everything else sees today's.
#include <format>

#include "run/history.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

/// Element i turns the settings of format i + 1 into those of the next.
///
/// A new option needs none if its default is how older runs behaved: a setting that a run lacks is
/// taken to be at its default. Otherwise raise `kRunFormat`, and set the old behaviour here.
constexpr std::array<void (*)(Record& settings), kRunFormat - 1> kUpgrades{
    [](Record& settings) { settings.set("distances", false); }};

}  // namespace

bool has_settings(const std::filesystem::path& folder) {
  std::error_code unknown;
  return std::filesystem::is_regular_file(folder / kSettingsFile, unknown);
}

Record read_run_settings(const std::filesystem::path& folder) {
  if (!has_settings(folder)) {
    throw InputError(std::format("{} has no {}; give a folder that 'vacate train' wrote",
                                 folder.string(), kSettingsFile));
  }
  Record saved = read_record(folder / kSettingsFile);
  Record settings = record_at(saved, "settings");
  const double format = number_at(settings, "run-format");
  if (!(format >= 1 && format <= kRunFormat)) {
    throw InputError(std::format(
        "{} has run-format {}, and this version reads up to {}; use the version that wrote it",
        (folder / kSettingsFile).string(), text_at(settings, "run-format"), kRunFormat));
  }
  for (const auto upgrade : std::span(kUpgrades).subspan(static_cast<std::size_t>(format) - 1))
    upgrade(settings);
  return saved.set("settings", settings.set("run-format", kRunFormat));
}

}  // namespace vacate
