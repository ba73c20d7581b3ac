// samples/ holds one room in every format, with the arrays as NumPy itself saved them.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "expect.hpp"
#include "fuzz/targets.hpp"

namespace vacate::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSampleRoom = "#######\nE..#..#\n#..#..#\n#.....E\n#######\n";

std::vector<fs::path> samples(const std::string& reader) {
  std::vector<fs::path> files(fs::directory_iterator(fs::path(VACATE_SAMPLES) / reader), {});
  std::ranges::sort(files);
  EXPECT_FALSE(files.empty());
  return files;
}

std::string mutated(std::string bytes, std::mt19937& random) {
  constexpr std::string_view kTelling = "#E.09,;: \t\r\n\"'()=-";
  for (auto edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    const std::size_t length = 1 + random() % 8;
    const char telling = kTelling[random() % kTelling.size()];
    switch (random() % 5) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes[at] = telling;
        break;
      case 2:
        bytes.insert(at, length, telling);
        break;
      case 3:
        bytes.erase(at, length);
        break;
      default:
        bytes.insert(at, bytes.substr(at, length));
    }
  }
  return bytes;
}

void expect_mutants_read_or_refused(const std::string& reader, bool (*attempt)(std::string_view)) {
  std::mt19937 random(4);
  std::array<int, 2> outcomes{};
  for (const fs::path& file : samples(reader)) {
    const std::string bytes = contents(file);
    ASSERT_TRUE(attempt(bytes)) << file;
    for (int round = 0; round < 1500; ++round) ++outcomes[attempt(mutated(bytes, random)) ? 1 : 0];
  }
  EXPECT_GT(outcomes[0], 0);
  EXPECT_GT(outcomes[1], 0);
}

class Samples : public testing::TestWithParam<std::string> {};

TEST_P(Samples, AreAllTheSameRoom) {
  for (const fs::path& file : samples(GetParam())) {
    const Plan plan = read_plan(file, {.legend = {kSampleLegend}, .pooled = true});
    EXPECT_EQ(plan_text(plan), kSampleRoom) << file;
    EXPECT_EQ(plan.name(), file);
  }
}

TEST_P(Samples, MutantsAreReadOrRefused) { expect_mutants_read_or_refused(GetParam(), try_file); }

INSTANTIATE_TEST_SUITE_P(Readers, Samples, testing::Values("text", "moving_ai", "npy", "png"),
                         [](const auto& reader) { return reader.param; });

TEST(Options, MutantsAreReadOrRefused) { expect_mutants_read_or_refused("options", try_options); }

// Plain text is left out: it does not say how many rows it has.
TEST(Truncation, NeverGivesAnotherRoom) {
  for (const char* reader : {"moving_ai", "npy", "png"}) {
    for (const fs::path& file : samples(reader)) {
      for (std::string bytes = contents(file); !bytes.empty(); bytes.pop_back()) {
        std::string text(kSampleRoom);
        refuses([&] { text = decoded(bytes, {.legend = {kSampleLegend}, .pooled = true}); }, {});
        ASSERT_EQ(text, kSampleRoom) << file << " cut to " << bytes.size();
      }
    }
  }
}

TEST(Files, ErrorsNameTheFile) {
  const Folder folder;
  EXPECT_TRUE(refuses([&] { read_plan(folder.path / "gone.txt"); }, {"cannot read", "gone.txt"}));
  EXPECT_TRUE(refuses([&] { read_plan(folder.path); }, {"ordinary file"}));
  EXPECT_TRUE(
      refuses([&] { read_plan(folder.put("empty.txt", "")); }, {"empty.txt: ", "no cells"}));
}

}  // namespace
}  // namespace vacate::test
