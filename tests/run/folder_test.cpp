// What a run saves, and what it makes of a damaged folder.
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "fixtures.hpp"
#include "vacate/run.hpp"
#include "vacate/run_folder.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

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
  const Trained trained = save_run("run", config, {.network = "conv", .depth = 2, .updates = 150});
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
  save_run("plain", config, {.distances = false, .updates = 1});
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
  replace_in(file, "\"run-format\": 2", "\"run-format\": 3");
  EXPECT_THAT(load, refused_with("has run-format 3"));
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

TEST(Runs, AreMadeAndResumedWithoutTheCommandLine) {
  const Scratch scratch;
  RunOptions options{.out = "run",
                     .recipe = {.training = {.rooms = 2, .updates = 5}},
                     .room = {.device = "cpu"},
                     .episodes = 3};
  EXPECT_EQ(number_at(make_runs(options).values, "transitions"), 10);
  RunOptions further{.out = "run", .resume = true};
  further.take_defaults();
  further.recipe.training.updates = 8;
  EXPECT_EQ(number_at(make_runs(further).values, "transitions"), 16);
}

TEST_F(OnGpu, ARunLearnsAndEvaluatesOnTheCpu) {
  const Scratch scratch;
  const Trained trained = save_run("run", paper_room(1, gpu), {.rooms = 512, .updates = 3000});
  const double nearest = 0.95 * tried(paper_room(), nearest_policy()).steps.mean;
  EXPECT_LT(tried(paper_room(1, gpu), trained.policy).steps.mean, nearest);
  EXPECT_LT(tried(paper_room(), load_policy("run", paper_room())).steps.mean, nearest);
}

}  // namespace
}  // namespace vacate
