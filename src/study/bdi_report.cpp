// The BDI study as JSON, text, CSV and plots.

#include <algorithm>
#include <cmath>
#include <format>

#include "base/words.hpp"
#include "draw/chart.hpp"
#include "vacate/bdi_study.hpp"
#include "vacate/plan.hpp"

namespace vacate {
namespace {

constexpr std::size_t kNoLearning = 0;
constexpr std::size_t kSettingsPerAlpha = 16;

double time_of(std::size_t look) {
  return to_seconds(static_cast<double>(look * kConfidenceSteps));
}

/// What the tables and plots compare between crowds.
struct Outcome {
  std::string_view key;
  std::string_view title;
  Estimate estimate;
};

std::array<Outcome, 4> outcomes_of(const CrowdTest& test) {
  return {{{"last_confidence", "last confidence", test.confidence.back()},
           {"time_s", "time to empty, s", in_seconds(test.evaluation.steps)},
           {"casualties", "casualties", test.evaluation.casualties},
           {"cleared", "share cleared", test.evaluation.cleared}}};
}

/// The settings that the files list: the sweep's, and the chosen one unless it is among them.
std::vector<const StudySetting*> settings_of(const Study& study) {
  const auto key = [](const StudySetting& s) { return std::array{s.alpha, s.rate, s.gamma}; };
  std::vector<const StudySetting*> settings;
  if (std::ranges::count(study.sweep, key(study.chosen), key) == 0) {
    settings.push_back(&study.chosen);
  }
  for (const StudySetting& setting : study.sweep) settings.push_back(&setting);
  return settings;
}

Value value_of(const QMatrix& q) {
  std::vector<std::vector<double>> rows;
  for (const auto& row : q) rows.emplace_back(row.begin(), row.end());
  return rows;
}

Record curve_record(const CrowdTest& test) {
  std::vector<double> times;
  for (std::size_t look = 0; look < test.confidence.size(); ++look) times.push_back(time_of(look));
  const auto column = [&](double Estimate::* part) {
    std::vector<double> values(test.confidence.size());
    std::ranges::transform(test.confidence, values.begin(), part);
    return values;
  };
  return Record()
      .set("time_s", times)
      .set("mean", column(&Estimate::mean))
      .set("low", column(&Estimate::low))
      .set("high", column(&Estimate::high))
      .set("spread", test.spread);
}

Record setting_record(const StudySetting& setting) {
  Record curves;
  Record evacuations;
  for (std::size_t choice = 0; choice < setting.tests.size(); ++choice) {
    curves.set(kChoiceNames[choice], curve_record(setting.tests[choice]));
    evacuations.set(kChoiceNames[choice], to_record(setting.tests[choice].evaluation));
  }
  return Record()
      .set("alpha", setting.alpha)
      .set("rate", setting.rate)
      .set("gamma", setting.gamma)
      .set("lessons", std::vector(setting.lessons.begin(), setting.lessons.end()))
      .set("q_matrix", value_of(setting.q_matrix))
      .set("first_q_matrix", value_of(setting.first_q_matrix))
      .set("confidence", curves)
      .set("evacuation", evacuations);
}

std::string matrix_text(std::string_view title, const QMatrix& q) {
  std::string text = std::format("{}\nstate{}\n", title, joined(kActionNames, "", "{:>6}"));
  for (int state = 0; state < kStates; ++state) {
    text += std::format("{:<5}{}\n", state + 1, joined(q[state], "", "{:>6.2f}"));
  }
  return text + '\n';
}

std::string outcome_text(std::string_view name, const CrowdTest& test) {
  std::string text = std::format("{:<20}", name);
  for (const auto& [key, title, estimate] : outcomes_of(test)) {
    const int digits = key == "last_confidence" ? 3 : 2;
    std::string figure = std::format("{:.{}f}", estimate.mean, digits);
    if (key != "cleared" && std::isfinite(estimate.high)) {
      figure += std::format(" ± {:.{}f}", estimate.high - estimate.mean, digits);
    }
    text += std::format("{:>18}", figure);
  }
  return text + '\n';
}

/// With empty fields where one replication gives no interval.
std::string csv_fields(const Estimate& estimate) {
  if (!std::isfinite(estimate.low)) return std::format("{},,", estimate.mean);
  return std::format("{},{},{}", estimate.mean, estimate.low, estimate.high);
}

struct StudyTables {
  std::string matrices =
      std::format("alpha,rate,gamma,learner,state,{}\n", joined(kActionNames, ","));
  std::string confidence = "alpha,rate,gamma,choice,time_s,mean,low,high,spread\n";
  std::string outcomes = "alpha,rate,gamma,choice";

  explicit StudyTables(const Study& study) {
    for (const Outcome& outcome : outcomes_of(study.chosen.tests[kNoLearning])) {
      outcomes += std::format(",{0},{0}_low,{0}_high", outcome.key);
    }
    outcomes += '\n';
    for (const StudySetting* setting : settings_of(study)) {
      const std::string key =
          std::format("{},{},{}", setting->alpha, setting->rate, setting->gamma);
      add(key + ",mean", setting->q_matrix);
      add(key + ",first", setting->first_q_matrix);
      for (std::size_t choice = 0; choice < setting->tests.size(); ++choice) {
        add(std::format("{},{}", key, kChoiceNames[choice]), setting->tests[choice]);
      }
    }
  }

  void add(const std::string& key, const QMatrix& q) {
    for (int state = 0; state < kStates; ++state) {
      matrices += std::format("{},{},{}\n", key, state + 1, joined(q[state], ","));
    }
  }

  void add(const std::string& key, const CrowdTest& test) {
    for (std::size_t look = 0; look < test.confidence.size(); ++look) {
      confidence += std::format("{},{},{},{}\n", key, time_of(look),
                                csv_fields(test.confidence[look]), test.spread[look]);
    }
    outcomes += key;
    for (const Outcome& outcome : outcomes_of(test)) outcomes += ',' + csv_fields(outcome.estimate);
    outcomes += '\n';
  }
};

void add_point(Series& series, double x, const Estimate& estimate) {
  series.x.push_back(x);
  series.values.emplace_back(estimate.mean);
  series.low.push_back(estimate.low);
  series.high.push_back(estimate.high);
}

Chart linear_chart(std::string title, std::string caption, std::string x_label,
                   std::vector<double> x = {}) {
  return {std::move(title), std::move(caption), std::move(x_label), std::move(x), false};
}

std::string caption_of(const StudySetting& setting) {
  return std::format("alpha {}, rate {}, gamma {}", setting.alpha, setting.rate, setting.gamma);
}

std::string matrix_plot(const StudySetting& setting) {
  Chart chart = linear_chart("The normalised Q matrix", caption_of(setting),
                             "action, I to IX: V changes nothing", {1, 2, 3, 4, 5, 6, 7, 8, 9});
  for (const QMatrix* q : {&setting.q_matrix, &setting.first_q_matrix}) {
    Panel panel{q == &setting.q_matrix ? "Mean of the learners" : "The first learner", {}, false};
    for (int state = 0; state < kStates; ++state) {
      std::string name = std::format("state {}", state + 1);
      if (q == &setting.q_matrix) name += std::format(" ({} lessons)", setting.lessons[state]);
      panel.series.push_back({name, {(*q)[state].begin(), (*q)[state].end()}});
    }
    chart.panels.push_back(std::move(panel));
  }
  return to_svg(chart);
}

/// Adds a curve to the chart's last two panels.
void add_curves(Chart& chart, const std::string& name, const CrowdTest& test) {
  Series& mean = chart.panels.rbegin()[1].series.emplace_back(name);
  for (std::size_t look = 0; look < test.confidence.size(); ++look) {
    add_point(mean, time_of(look), test.confidence[look]);
  }
  chart.panels.back().series.push_back({name, {test.spread.begin(), test.spread.end()}, mean.x});
}

std::string confidence_plot(const Study& study) {
  Chart chart = linear_chart("Confidence over time",
                             caption_of(study.chosen) + "; bands are 95% intervals", "seconds");
  const auto add_panels = [&](std::string_view about) {
    chart.panels.push_back({std::format("Mean, {}", about), {}, false});
    chart.panels.push_back({"Standard deviation between people", {}, false});
  };
  add_panels("by the choice of actions");
  for (std::size_t choice = 0; choice < study.chosen.tests.size(); ++choice) {
    add_curves(chart, std::string(kChoiceNames[choice]), study.chosen.tests[choice]);
  }
  if (!study.sweep.empty()) add_panels("without learning, by alpha");
  for (std::size_t i = 0; i < study.sweep.size(); i += kSettingsPerAlpha) {
    add_curves(chart, std::format("alpha {}", study.sweep[i].alpha),
               study.sweep[i].tests[kNoLearning]);
  }
  return to_svg(chart);
}

/// A panel for each outcome, and a point for each setting and choice.
std::string outcome_plot(const Study& study) {
  const StudySetting& chosen = study.chosen;
  Chart chart = linear_chart("Outcomes", caption_of(chosen) + "; bands are 95% intervals",
                             "1 no learning, 2 greedy, 3 softmax", {1, 2, 3});
  if (!study.sweep.empty()) {
    chart = linear_chart("Outcomes of the sweep", "bands are 95% intervals",
                         "setting, by alpha (16 each), then rate (4 each), then gamma");
  }
  const auto outcomes = outcomes_of(chosen.tests[kNoLearning]);
  for (std::size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
    Panel panel{std::string(outcomes[outcome].title), {}, false};
    if (study.sweep.empty()) panel.series.emplace_back();
    for (std::size_t choice = 0; choice < chosen.tests.size(); ++choice) {
      const auto add = [&](std::size_t place, const StudySetting& setting) {
        add_point(panel.series.back(), static_cast<double>(place + 1),
                  outcomes_of(setting.tests[choice])[outcome].estimate);
      };
      if (study.sweep.empty()) {
        add(choice, chosen);
        continue;
      }
      panel.series.emplace_back(std::string(kChoiceNames[choice]));
      for (std::size_t i = 0; i < study.sweep.size(); ++i) add(i, study.sweep[i]);
    }
    chart.panels.push_back(std::move(panel));
  }
  return to_svg(chart);
}

}  // namespace

Record to_record(const Study& study) {
  std::vector<Record> sweep(study.sweep.size());
  std::ranges::transform(study.sweep, sweep.begin(), setting_record);
  return setting_record(study.chosen).set("sweep", sweep);
}

std::string describe(const Study& study) {
  const StudySetting& chosen = study.chosen;
  std::string text =
      std::format("{}; lessons in states 1 to 4: {:n}\n\n", caption_of(chosen), chosen.lessons);
  text += matrix_text("Normalised Q matrix, mean of the learners", chosen.q_matrix);
  text += matrix_text("The first learner alone", chosen.first_q_matrix);
  text += std::format("{:<20}", "mean ± 95%");
  for (const Outcome& outcome : outcomes_of(chosen.tests[kNoLearning])) {
    text += std::format("{:>18}", outcome.title);
  }
  text += '\n';
  for (std::size_t choice = 0; choice < chosen.tests.size(); ++choice) {
    text += outcome_text(choice == kNoLearning ? "no learning" : kChoiceNames[choice],
                         chosen.tests[choice]);
  }
  if (!study.sweep.empty()) text += "\nwithout learning\n";
  for (std::size_t i = 0; i < study.sweep.size(); i += kSettingsPerAlpha) {
    text += outcome_text(std::format("alpha {}", study.sweep[i].alpha),
                         study.sweep[i].tests[kNoLearning]);
  }
  return text;
}

std::vector<std::pair<std::string, std::string>> to_files(const Study& study) {
  const StudyTables tables(study);
  return {{"q_matrix.csv", tables.matrices},     {"q_matrix.svg", matrix_plot(study.chosen)},
          {"confidence.csv", tables.confidence}, {"confidence.svg", confidence_plot(study)},
          {"outcomes.csv", tables.outcomes},     {"outcomes.svg", outcome_plot(study)}};
}

}  // namespace vacate
