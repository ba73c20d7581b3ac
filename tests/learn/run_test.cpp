// Whole runs of the built-in networks: what they learn, what they refuse and what they save.
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "fixtures.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/generate.hpp"
#include "vacate/run_folder.hpp"
#include "vacate/settings.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

RoomsConfig hall(int side) {
  std::vector<Cell> cells(static_cast<std::size_t>(side) * side, Cell::floor);
  cells[0] = Cell::exit;
  return {.plans = {Plan(side, side, cells)}, .people = 3, .threads = 1};
}

Evaluation tried(const RoomsConfig& config, const Policy& policy) {
  return evaluate(config, policy, {.episodes = 200});
}

TEST(Training, BothCreditsLearnToClearASmallHall) {
  const RoomsConfig config = hall(3);
  const double nearest = tried(config, nearest_policy()).steps.mean;
  for (const TrainOptions& options :
       {TrainOptions{.depth = 3, .routes = false, .updates = 600},
        TrainOptions{.credit = "shared", .rooms = 64, .updates = 2000}}) {
    const Evaluation result = tried(config, train(config, options).policy);
    EXPECT_EQ(result.cleared.mean, 1) << options.credit;
    EXPECT_LT(result.steps.mean, 1.3 * nearest) << options.credit;
  }
}

TEST(Training, LearningImprovesOnTheRoutes) {
  RoomsConfig config{
      .plans = {generate_plan(PlanStyle::hall, 16, 16, 0)}, .people = 60, .threads = 1};
  double untrained = 0;
  double trained = 0;
  for (config.seed = 0; config.seed < 2; ++config.seed) {
    const auto steps = [&](const TrainOptions& options) {
      return evaluate(config, train(config, options).policy, {.episodes = 50}).steps.mean;
    };
    untrained += steps({.rooms = 4, .updates = 1, .rate = 0});
    trained += steps({.rooms = 4, .updates = 800});
  }
  EXPECT_LT(trained, 0.95 * untrained);
}

TEST(Training, EveryNetworkTrainsWithFireDiagonalsAndAPool) {
  RoomsConfig config = hall(4);
  config.plans.push_back(parse_plan("..#..\n....E"));
  config.neighbours = 8;
  config.fire.ignitions = 1;
  for (const char* credit : {"person", "shared"}) {
    for (const char* network : {"conv", "mlp", "paper"}) {
      TrainOptions options{.credit = credit, .network = network, .rooms = 2, .updates = 5};
      const Weights trained = train(config, options).weights;
      options.rate = 0;
      for (const auto& [name, initial] : train(config, options).weights) {
        EXPECT_TRUE(trained.at(name) != initial) << credit << ' ' << network << ' ' << name;
      }
    }
  }
}

TEST(Training, StopsAtWhicheverLimitComesFirst) {
  Metrics last;
  train(hall(3), {.rooms = 2, .updates = 9, .minutes = 1e6},
        [&](const Metrics& now) { last = now; });
  EXPECT_EQ(last.updates, 9);
  EXPECT_EQ(last.transitions, 18);
  EXPECT_EQ(train(hall(3), {.minutes = 1e-6}).metrics.progress, 1);
}

TEST(Training, ThroughputIsMeasured) {
  const double rate = training_throughput(paper_room(4), 0);
  EXPECT_TRUE(std::isfinite(rate) && rate > 0);
}

TEST(Sizing, OptionsOutOfRangeAreRefused) {
  const auto sizing = [](const TrainOptions& options) {
    return [=] { sized_for(options, hall(3)); };
  };
  EXPECT_THAT(sizing({.credit = "team"}), refused_with("one of person, shared"));
  EXPECT_THAT(sizing({.updates = 0}), refused_with("--updates takes 1 to"));
  EXPECT_THAT(sizing({.gamma = NAN}), refused_with("--gamma takes 0 to 1"));
  EXPECT_THAT(sizing({.network = "paper", .width = 8}), refused_with("leave out --width"));
}

TEST(Sizing, ANetworkOrBatchTooLargeIsRefusedWithAdvice) {
  // 32 * (64 * 64)^2 weights in the last layer.
  EXPECT_THAT([] { sized_for({.credit = "shared", .network = "paper"}, hall(64)); },
              refused_with("537 million parameters in a 64x64 room"));
  EXPECT_THAT([] { sized_for({.network = "mlp"}, hall(1024)); },
              refused_with("use --network conv"));
  EXPECT_THAT([] { sized_for({.rooms = 1 << 30}, hall(64)); }, refused_with("use --rooms"));
}

TEST(Sizing, TheDefaultBatchShrinksAsRoomsGrow) {
  EXPECT_EQ(sized_for({}, hall(8)).rooms, 32);
  EXPECT_EQ(sized_for({}, hall(64)).rooms, 4);
  EXPECT_EQ(sized_for({}, hall(256)).rooms, 1);
}

std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

void replace_in(const fs::path& file, const std::string& from, const std::string& to) {
  std::string text = text_of(file);
  std::ofstream(file) << text.replace(text.find(from), from.size(), to);
}

/// The working directory, for a scope.
class Scratch {
 public:
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "vacate-run-XXXXXX";
    fs::current_path(path_ = mkdtemp(pattern.data()));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    fs::current_path(previous_);
    fs::remove_all(path_);
  }

 private:
  fs::path previous_ = fs::current_path();
  fs::path path_;
};

Trained save_run(const fs::path& path, const RoomsConfig& config, const TrainOptions& options) {
  RunFolder folder(path, {});
  folder.save_settings(settings_of(sized_for(options, config)), config);
  folder.start_after(0);
  Trained trained = train(config, options, [&](const Metrics& metrics) { folder.add(metrics); });
  folder.save_weights(trained.weights);
  folder.save_result(Record().set("steps", 7));
  return trained;
}

class Saved : public testing::Test {
 protected:
  const Scratch scratch;
  const RoomsConfig config = hall(3);
  const Trained trained = save_run("run", config, {.depth = 2, .updates = 150});
  const std::function<void()> load = [this] { load_policy("run", config); };
};

TEST_F(Saved, LoadsAsThePolicyThatWasTrained) {
  EXPECT_EQ(read_run("run").weights, trained.weights);
  EXPECT_EQ(tried(config, load_policy("run", config)).episodes,
            tried(config, trained.policy).episodes);
  EXPECT_THAT(text_of("run/metrics.csv"), HasSubstr("\n150,4800,"));
  EXPECT_THAT(text_of("run/result.json"), HasSubstr("\"hardware\""));
}

TEST_F(Saved, IsNeverWrittenOver) {
  EXPECT_THAT([&] { RunFolder("run", {}); }, refused_with("already exists"));
  const RunFolder first("new", {});
  EXPECT_THAT([&] { RunFolder("new", {}); }, refused_with("another process"));

  for (const char* expected : {"runs/paper-1", "runs/paper-2"}) {
    EXPECT_EQ(RunFolder({}, "paper").path(), expected);
  }
}

TEST_F(Saved, FitsOtherRoomsOnlyIfItsNetworkDoes) {
  EXPECT_GT(tried(hall(5), load_policy("run", hall(5))).evacuated.mean, 0);
  RoomsConfig burning = config;
  burning.fire.ignitions = 1;
  EXPECT_GT(tried(burning, load_policy("run", burning)).evacuated.mean, 0);
  save_run("plain", config, {.routes = false, .updates = 1});
  EXPECT_THAT([&] { load_policy("plain", burning); }, refused_with("conv1.weight has the shape"));
  save_run("dense", config, {.network = "mlp", .updates = 1});
  EXPECT_THAT([] { load_policy("dense", hall(5)); }, refused_with("does not fit these rooms"));
}

TEST_F(Saved, DamagedWeightsAreNamed) {
  const fs::path file = "run/weights.safetensors";
  std::string bytes = text_of(file);
  for (std::size_t size = 0; size < bytes.size(); size += 1 + size / 4) {
    std::ofstream(file) << bytes.substr(0, size);
    EXPECT_THAT(load, refused_with("cannot load run/weights.safetensors")) << size;
  }
  bytes.back() ^= 1;
  std::ofstream(file) << bytes;
  EXPECT_THAT(load, refused_with("checksum"));
  replace_in(file, "[16]", "[99]");
  EXPECT_THAT(load, refused_with("contradicts its size"));
  fs::remove(file);
  EXPECT_THAT(load, refused_with("has no weights.safetensors"));
}

TEST_F(Saved, DamagedSettingsAreNamed) {
  const fs::path file = "run/settings.json";
  replace_in(file, "\"depth\": 2", "\"depth\": 3");
  EXPECT_THAT(load, refused_with("lack conv3.weight"));
  replace_in(file, "\"run-format\": 1", "\"run-format\": 2");
  EXPECT_THAT(load, refused_with("has run-format 2"));
  fs::resize_file(file, 20);
  EXPECT_THAT(load, refused_with("not JSON"));
  fs::remove(file);
  EXPECT_THAT(load, refused_with("has no settings.json"));
}

TEST(Safetensors, BytesFollowTheFormat) {
  const Scratch scratch;
  write_safetensors("w.safetensors", {{"a", {{1, 2}, {1, -2}}}});
  const std::string bytes = text_of("w.safetensors");
  const std::size_t length = bytes.size() - 16;
  EXPECT_EQ(length % 8, 0);
  EXPECT_EQ(bytes.substr(0, 8), static_cast<char>(length) + std::string(7, '\0'));
  EXPECT_THAT(bytes, HasSubstr(R"("a":{"data_offsets":[0,8],"dtype":"F32","shape":[1,2]})"));
  EXPECT_EQ(bytes.substr(8 + length), std::string("\0\0\x80\x3f\0\0\0\xc0", 8));
  EXPECT_THAT([] { write_safetensors("missing/w.safetensors", {}); }, refused_with("no folder"));
}

TEST_F(OnGpu, AShortRunBeatsNearestAndEvaluatesOnTheCpu) {
  const Scratch scratch;
  const Trained trained = save_run("run", paper_room(1, gpu), {.rooms = 512, .updates = 3000});
  const double nearest = tried(paper_room(), nearest_policy()).steps.mean;
  EXPECT_LT(tried(paper_room(1, gpu), trained.policy).steps.mean, nearest);
  EXPECT_LT(tried(paper_room(), load_policy("run", paper_room())).steps.mean, nearest);
}

}  // namespace
}  // namespace vacate
