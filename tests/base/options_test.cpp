// Options that are declared once can be saved, read back and set from words.
#include "vacate/base/options.hpp"

#include <unistd.h>

#include <fstream>

#include "harness/refusal.hpp"

namespace vacate::test {
namespace {

struct Sample {
  bool flag = true;
  int count = 1;
  std::uint64_t seed = 0;
  std::optional<double> rate;
  std::string mode = "a";
  std::vector<std::string> places;

  static void fields(auto& self, auto&& field) {
    field("flag", self.flag, "");
    field("count", self.count, "");
    field("seed", self.seed, "");
    field("rate", self.rate, "");
    field("mode", self.mode, "", Choices{"a", "b"});
    field("places", self.places, "");
  }
  bool operator==(const Sample&) const = default;
};

class Settings : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(file_); }

  Sample read(const std::string& json, Sample sample = {}) {
    std::ofstream(file_) << json;
    read_settings(file_, options_of(sample));
    return sample;
  }

 private:
  std::string file_ = testing::TempDir() + "vacate-settings-" + std::to_string(getpid());
};

TEST_F(Settings, SurviveSavingExactly) {
  const Sample sample{false, -3, ~0ULL, 0.1 + 0.2, "b", {"1,2", "\"<é>\n"}};
  EXPECT_EQ(read(settings_of(sample).json()), sample);
  EXPECT_EQ(read(settings_of(Sample{}).json(), sample), Sample{});
}

TEST_F(Settings, KeepWhatTheFileDoesNotName) {
  EXPECT_EQ(read(R"({"places": "x"})", {.count = 7}), (Sample{.count = 7, .places = {"x"}}));
}

TEST_F(Settings, ComeFromASavedResultAsFarAsTheyApply) {
  EXPECT_EQ(read(R"({"version": "0", "steps": 1, "settings": {"count": 4, "other": 1}})").count, 4);
}

TEST_F(Settings, AreRefusedWithTheCause) {
  const std::initializer_list<std::pair<const char*, const char*>> cases{
      {R"({"cuont": 1})", "\"cuont\" is not an option"},
      {R"({"count": 1.5})", "--count takes a whole number"},
      {R"({"count": 3000000000})", "3000000000"},
      {R"({"count": null})", "--count takes one value"},
      {R"({"seed": -1})", "unsigned"},
      {R"({"rate": "nan"})", "--rate takes a number"},
      {R"({"flag": "yes"})", "true or false"},
      {R"({"mode": "c"})", "one of a, b"},
      {R"({"places": {"a": "b"}})", "list of strings"},
      {"[1]", "JSON object"},
      {"{\n\"count\" 1}", "line 2"}};
  for (const auto& each : cases) {
    EXPECT_TRUE(refused([&] { read(each.first); }, each.second)) << each.first;
  }
}

TEST(Record, KeepsItsOrderAndReplacesByKey) {
  Record record;
  record.set("b", 1).set("a", std::optional<int>()).merge(Record().set("b", std::vector{0.5}));
  EXPECT_EQ(record.json(-1), R"({"b":[0.5],"a":null})");
}

}  // namespace
}  // namespace vacate::test
