#include "kernels/setup/setup.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/setup/setup_file.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {
namespace {

using ::testing::HasSubstr;
using Lines = std::vector<std::string>;

// Where the sections start, counting from 0.
constexpr size_t kLagrange = 2, kG2 = kLagrange + 4096, kMonomial = kG2 + 65;

Lines Mainnet() {
  Lines lines;
  std::ifstream file("kernels/setup/mainnet.txt");
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

std::string Text(const Lines& lines) { return absl::StrJoin(lines, "\n"); }

std::string JsonList(const Lines& lines, std::string_view name, size_t first, size_t count) {
  return absl::StrCat("\"", name, "\": [\"0x",
                      absl::StrJoin(std::span(lines).subspan(first, count), "\",\r\n\"0x"), "\"]");
}

std::string Json(const Lines& lines, bool with_lagrange) {
  return absl::StrCat("{", JsonList(lines, "g1_monomial", kMonomial, 4096), ",",
                      with_lagrange ? JsonList(lines, "g1_lagrange", kLagrange, 4096) + "," : "",
                      JsonList(lines, "g2_monomial", kG2, 65), "}");
}

absl::StatusOr<std::shared_ptr<const fk20::Setup>> Load(const std::string& content) {
  const std::string path = ::testing::TempDir() + "/setup";
  std::ofstream(path, std::ios::binary) << content;
  return fk20::Setup::Load(path);
}

std::string Refusal(const std::string& content) {
  const absl::Status status = Load(content).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
  return std::string(status.message());
}

std::string RefusalWithLine(size_t index, const std::string& line) {
  Lines lines = Mainnet();
  lines[index] = line;
  return Refusal(Text(lines));
}

TEST(SetupTest, TheEmbeddedSetupIsMainnetsAndPassesEveryCheck) {
  EXPECT_EQ(absl::BytesToHexString(fk20::Setup::Mainnet()->digest()),
            "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695");
  const auto loaded = fk20::Setup::Load("kernels/setup/mainnet.txt");
  ASSERT_TRUE(loaded.ok()) << loaded.status();
  EXPECT_TRUE((*loaded)->is_mainnet());
}

TEST(SetupTest, OrdinaryVariationsGiveTheSamePoints) {
  const Lines lines = Mainnet();
  Lines prefixed = lines;
  for (size_t i = kLagrange; i < lines.size(); ++i) prefixed[i] = "0x" + lines[i];
  std::string utf16 = "\xff\xfe";
  for (const char c : Text(lines)) utf16 += {c, '\0'};
  const SetupFile plain = *ParseSetupFile(Text(lines));
  for (const std::string& content :
       {absl::StrJoin(lines, "\r\n") + "\r\n\r\n", "\n  " + absl::StrJoin(lines, " \t"),
        Text(prefixed), absl::AsciiStrToUpper(Text(prefixed)), "\xef\xbb\xbf" + Text(lines), utf16,
        Json(lines, true), "\xef\xbb\xbf\n" + Json(lines, true)}) {
    const Result<SetupFile> file = ParseSetupFile(content);
    ASSERT_TRUE(file.ok()) << file.status().message();
    EXPECT_TRUE(file->monomial.points == plain.monomial.points &&
                file->lagrange.points == plain.lagrange.points &&
                file->g2.points == plain.g2.points);
  }
  EXPECT_TRUE(Load(Json(lines, false)).value()->is_mainnet());
}

TEST(SetupTest, NamesAMissingMonomialSection) {
  Lines lines = Mainnet();
  EXPECT_THAT(Refusal("{" + JsonList(lines, "g2_monomial", kG2, 65) + "}"),
              HasSubstr("g1_monomial section is missing"));
  lines.resize(kMonomial);
  EXPECT_THAT(Refusal(Text(lines)), HasSubstr("g1_monomial section is missing"));
}

TEST(SetupTest, RefusesSwappedPointsInEachSection) {
  for (const auto& [index, message] :
       {std::pair(kMonomial + 4094, "g1_monomial are not successive"),
        {kMonomial, "g1_monomial does not start with the generator"},
        {kG2 + 63, "g2_monomial are not successive"},
        {kLagrange + 7, "g1_lagrange is not the Lagrange form"}}) {
    Lines lines = Mainnet();
    std::swap(lines[index], lines[index + 1]);
    const bool json = index >= kG2;  // Without the Lagrange points, which take time.
    EXPECT_THAT(Refusal(json ? Json(lines, false) : Text(lines)), HasSubstr(message));
  }
}

TEST(SetupTest, RefusesMonomialPointsInTheLagrangeSection) {
  Lines lines = Mainnet();
  std::copy_n(lines.begin() + kMonomial, 4096, lines.begin() + kLagrange);
  EXPECT_THAT(Refusal(Text(lines)), HasSubstr("g1_lagrange is not the Lagrange form"));
}

TEST(SetupTest, NamesTheLineOfABadPoint) {
  const std::string small_x = absl::StrCat("8", std::string(94, '0'));
  EXPECT_THAT(RefusalWithLine(kMonomial + 5, small_x + "4"),
              HasSubstr("line 4169 (point 5 of g1_monomial) is not in the subgroup"));
  EXPECT_THAT(RefusalWithLine(kMonomial, small_x + "1"), HasSubstr("is not a point on the curve"));
  EXPECT_THAT(RefusalWithLine(kG2 + 1, absl::StrCat("c", std::string(191, '0'))),
              HasSubstr("is infinity"));
  EXPECT_THAT(RefusalWithLine(9, small_x),
              HasSubstr("line 10 (point 7 of g1_lagrange) has 95 hex"));
  EXPECT_THAT(RefusalWithLine(9, small_x + "g"), HasSubstr("is not hex"));
}

TEST(SetupTest, RefusesAbsurdCountsAndSizes) {
  EXPECT_THAT(RefusalWithLine(0, "99999999999"), HasSubstr("line 1: the count of G1 points"));
  EXPECT_THAT(RefusalWithLine(1, "-65"), HasSubstr("line 2: the count of G2 points"));
  EXPECT_THAT(Refusal(""), HasSubstr("empty"));
  EXPECT_THAT(Refusal(Text(Mainnet()) + "\n00"), HasSubstr("text follows the last point"));
  EXPECT_THAT(Refusal("4096 65 " + Mainnet()[2]), HasSubstr("after 1 of the 4096 points"));
  EXPECT_THAT(Refusal(std::string(kLargestSetupFile + 1, ' ')), HasSubstr("limit of 8 MiB"));
  EXPECT_THAT(Refusal(absl::StrCat("{\"a\":", std::string(100'000, '['))),
              HasSubstr("more than 64 arrays"));
  EXPECT_THAT(Refusal("{\"g1_lagrange\": [1]}"), HasSubstr("has 1 points, expected 4096"));
  EXPECT_THAT(Refusal("{\"g1_lagrange\": ["), HasSubstr("bad JSON"));
  EXPECT_THAT(fk20::Setup::Load("no/such/file").status().message(),
              HasSubstr("no/such/file: cannot open"));
}

}  // namespace
}  // namespace fk20
