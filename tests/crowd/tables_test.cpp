// What a file of belief tables may hold. test_inference.py checks the posteriors.
#include "harness/refusal.hpp"
#include "vacate/bdi/beliefs.hpp"

namespace vacate::test {
namespace {

std::string edited(std::string_view from, std::string_view to) {
  std::string text = BeliefNetwork().text();
  return text.replace(text.find(from), from.size(), to);
}

testing::AssertionResult edit_refused(std::string_view from, std::string_view to,
                                      std::string_view cause) {
  return refused([&] { BeliefNetwork(edited(from, to)); }, cause);
}

TEST(Tables, ARowThatDoesNotSumToOneIsNamed) {
  EXPECT_TRUE(edit_refused("[0.60, 0.32, 0.08]", "[0.60, 0.32, 0.18]",
                           R"(the row "low medium medium" of "risk" sums to 1.1)"));
  EXPECT_TRUE(
      edit_refused("[0.80, 0.12, 0.08]", "[80, 12, 8]", R"("prior" of "fire" sums to 100)"));
}

TEST(Tables, OtherMistakesAreNamed) {
  constexpr std::string_view kRow = R"("medium": [0.10, 0.45, 0.45],)";
  EXPECT_TRUE(edit_refused(kRow, "", R"("medium" of "smoke" is missing)"));
  EXPECT_TRUE(edit_refused(kRow, R"("medium": [1.5, -0.5, 0],)", "three probabilities"));
  EXPECT_TRUE(edit_refused(kRow, R"("medium": [0,1, 0,45, 0,45],)", "three probabilities"));
  EXPECT_TRUE(edit_refused(kRow, R"("low": [0.1, 0.45, 0.45],)", "twice"));
  EXPECT_TRUE(edit_refused(kRow, R"("mid": [0.1, 0.45, 0.45],)", "is not a row"));
  EXPECT_TRUE(edit_refused(kRow, R"("medium": [0.1, 0.45, 0.45])", "line"));
  EXPECT_TRUE(edit_refused(R"(["fire"])", R"(["flames"])", "flames"));
  EXPECT_TRUE(edit_refused(R"(["fire"])", R"(["risk"])", "cycle"));
  EXPECT_TRUE(edit_refused("[0.70, 0.20, 0.10]", "[1, 0, 0]", "police high"));
  EXPECT_TRUE(edit_refused(R"("format": 1)", R"("format": 2)", "format"));
}

TEST(Tables, MayHaveCommentsAndAByteOrderMark) {
  const BeliefNetwork network("\xEF\xBB\xBF" + edited("\"crowd\": {", "// ours\r\n\"crowd\": {"));
  EXPECT_EQ(network.infer({}).risk, BeliefNetwork().infer({}).risk);
}

}  // namespace
}  // namespace vacate::test
