// The HTML page about one run, or several side by side.

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <numeric>
#include <sstream>

#include "run/history.hpp"
#include "vacate/base/record.hpp"
#include "vacate/run_folder.hpp"
#include "vacate/trainer.hpp"

namespace vacate {
namespace {

using Sets = std::span<const RunSet>;
using Grid = std::vector<std::vector<std::string>>;

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 1380px;
       margin: 0 auto; padding: 8px 24px 48px }
h1 { margin-bottom: 0; overflow-wrap: anywhere }
h2 { margin: 24px 0 8px; font-size: 18px }
p, figcaption { color: #555; margin: 4px 0 8px }
.scrolls { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 14px; text-align: right; border-bottom: 1px solid #ddd; white-space: nowrap }
tr > :first-child { text-align: left; padding-left: 0 }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 360px), 1fr));
         gap: 12px; align-items: start }
.tiles > svg { width: 100%; height: auto }
figure { margin: 0 }
img { max-width: 100%; max-height: 380px }
.bar { display: flex; height: 22px; margin: 2px 0 }
.swatch { display: inline-block; width: 11px; height: 11px; margin: 0 5px 0 0 }
.key > span { margin-right: 18px; white-space: nowrap }
</style>
)";

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view three = bytes.substr(first, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      bits = bits << 8U | (i < three.size() ? static_cast<unsigned char>(three[i]) : 0U);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= three.size() ? kDigits[bits >> (18 - 6 * i) & 63U] : '=';
    }
  }
  return text;
}

std::string table(const Grid& grid) {
  std::string html = "<div class=scrolls><table>\n";
  for (const std::vector<std::string>& row : grid) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += (&row == &grid.front() ? "<th>" : "<td>") + escaped(cell);
    }
    html += '\n';
  }
  return html + "</table></div>\n";
}

std::string heading(Sets sets) {
  const Record& first = sets.front().runs.front().settings;
  const std::string title =
      sets.size() == 1 ? escaped(sets.front().name) : std::format("{} runs compared", sets.size());
  std::string html = std::format("<title>{0}</title>\n<h1>{0}</h1>\n", title);
  if (sets.size() > 1) return html;
  const auto text = [&](std::string_view path) { return escaped(text_at(first, path)); };
  return html + std::format("<p>{} in {} ({}x{}), on {}; vacate {}</p>\n", text("settings.agent"),
                            text("plan.name"), text("plan.rows"), text("plan.cols"),
                            text("hardware.name"), text("version"));
}

/// A yardstick's mean over the runs, if every set was measured by the same one.
std::optional<double> yardstick(Sets sets, std::string_view path) {
  std::vector<double> all;
  for (const RunSet& set : sets) {
    for (const RunHistory& run : set.runs) {
      all.push_back(number_at(run.settings, path));
    }
  }
  const double mean = std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  // Seeds differ a little; other rooms differ by more.
  const auto [least, most] = std::ranges::minmax(all);
  if (std::isnan(mean) || (sets.size() > 1 && most - least > 0.1 * mean)) return std::nullopt;
  return mean;
}

std::string curves(Sets sets) {
  const auto levels = [&](std::string_view key) {
    std::vector<Level> found;
    const auto add = [&](const char* name, const std::optional<double>& value) {
      if (value) found.push_back({std::format("{} {:.2f}", name, *value), *value});
    };
    for (const char* name : {"nearest", "routes"}) {
      add(name, yardstick(sets, std::format("{}.{}", name, key)));
    }
    if (key == "steps") add("bound", yardstick(sets, "nearest.bound"));
    return found;
  };
  std::string html;
  const auto chart = [&](const char* x, const char* y, Panel panel) {
    const bool greedy = std::string_view(y).starts_with("greedy");
    double worst_end = 0;
    bool any = false;
    for (const RunSet& set : sets) {
      Series& series = panel.series.emplace_back(curve(set, x, y, greedy ? 20 : 60));
      if (sets.size() == 1) series.name.clear();
      if (series.values.empty()) continue;
      any = true;
      const auto last_half = std::span(series.values).subspan(series.values.size() / 2);
      worst_end = std::max(worst_end, *std::ranges::max(last_half));
    }
    // The first tries, which run to the step limit, would flatten the rest.
    if (greedy && !panel.levels.empty()) {
      panel.ceiling = 1.25 * std::max(worst_end, panel.levels.front().value);
    }
    if (any) html += to_svg({.x_label = x, .panels = {panel}});
  };
  if (has_deaths(sets)) {
    chart("seconds", "greedy_casualties", {"Casualties, greedy", {}, false, levels("casualties")});
    chart("transitions", "casualties",
          {"Casualties, while exploring", {}, false, levels("casualties")});
  } else {
    chart("seconds", "greedy_steps", {"Steps, greedy", {}, false, levels("steps")});
    chart("transitions", "steps", {"Steps, while exploring", {}, true, levels("steps")});
  }
  chart("transitions", "loss", {"Loss"});
  const auto some_cut_short = [](const RunSet& set) {
    return std::ranges::any_of(curve(set, "transitions", "cleared").values,
                               [](const auto& share) { return share < 1; });
  };
  if (std::ranges::any_of(sets, some_cut_short)) {
    chart("transitions", "cleared", {"Share cleared, while exploring", {}, false});
  }
  chart("transitions", "reward", {"Reward per episode, while exploring", {}, false});
  return html;
}

std::string phases(Sets sets) {
  std::string html = "<h2>Time per phase</h2>\n";
  for (const RunSet& set : sets) {
    std::array<double, kPhases.size()> seconds{};
    double updates = 0;
    for (const RunHistory& run : set.runs) {
      for (std::size_t i = 0; i < seconds.size(); ++i) {
        const std::vector<double> rows =
            run.metrics.column(std::format("{}_seconds", kPhases.at(i)));
        seconds.at(i) += std::reduce(rows.begin(), rows.end());
      }
      if (!run.metrics.rows.empty()) updates += run.metrics.rows.back().front();
    }
    const double whole = std::reduce(seconds.begin(), seconds.end());
    if (!(whole > 0)) continue;
    std::string bar;
    std::string key;
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      const double percent = 100 * seconds.at(i) / whole;
      bar +=
          std::format("<div style='width:{:.2f}%;background:{}'></div>", percent, series_colour(i));
      key += std::format("<span><span class=swatch style='background:{}'></span>{} {:.1f}%</span> ",
                         series_colour(i), kPhases.at(i), percent);
    }
    html += std::format("{}: {:.3g} ms an update<div class=bar>{}</div><p class=key>{}</p>\n",
                        escaped(set.name), 1000 * whole / updates, bar, key);
  }
  return html;
}

std::string pictures(Sets sets) {
  std::string html;
  for (const RunSet& set : sets) {
    // As an image, an SVG from the folder can run nothing.
    const auto figure = [&](const char* file, const char* type, const char* caption) {
      std::ostringstream bytes;
      if (!(bytes << std::ifstream(set.runs.front().folder / file, std::ios::binary).rdbuf()))
        return;
      html += std::format(
          "<figure><figcaption>{0}{1}</figcaption><img alt='{1}' src='data:image/{2};base64,{3}'>"
          "</figure>\n",
          sets.size() > 1 ? escaped(set.name) + ": " : "", caption, type, base64(bytes.str()));
    };
    figure(kEpisodeFile, "gif", "the first episode of the evaluation");
    figure(kScoresFile, "svg+xml", "the scores at its start");
  }
  return html;
}

/// All of one set's, or those in which several differ.
std::string settings(Sets sets) {
  Grid grid{{"setting"}};
  for (const RunSet& set : sets) grid.front().push_back(set.name);
  std::vector<std::string> paths{"version", "hardware.name", "plan.fingerprint"};
  const Record first = record_at(sets.front().runs.front().settings, "settings");
  for (const auto& [name, value] : first.entries()) paths.push_back("settings." + name);
  for (const std::string& path : paths) {
    std::vector<std::string> row{path.starts_with("settings.") ? path.substr(9) : path};
    for (const RunSet& set : sets) {
      const std::string text = text_at(set.runs.front().settings, path);
      row.push_back(text == "null" || text == "[]" ? "" : text);
    }
    const bool same = std::equal(row.begin() + 2, row.end(), row.begin() + 1);
    if (sets.size() == 1 ? !row[1].empty() : !same) grid.push_back(row);
  }
  return (sets.size() == 1 ? "<h2>Settings</h2>\n" : "<h2>Settings that differ</h2>\n") +
         table(grid);
}

}  // namespace

std::string to_html(std::span<const RunSet> sets) {
  return std::string(kHead) + heading(sets) + table(results_grid(sets)) +
         "<p>The greedy policy after training, on starts that it never saw, and the same for its "
         "untrained self and the yardsticks on the same starts. ± is the 95% interval "
         "over the seeds, or with one seed over its episodes; a band spans the seeds.</p>\n"
         "<div class=tiles>\n" +
         curves(sets) + pictures(sets) + "</div>\n" + phases(sets) + settings(sets) + "</html>\n";
}

}  // namespace vacate
