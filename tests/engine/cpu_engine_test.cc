#include "kernels/cpu/cpu_engine.h"

#include <gtest/gtest.h>

#include "kernels/cells.h"

namespace fk20 {
namespace {

class CpuEngineTest : public ::testing::TestWithParam<std::string> {};

// The start-up test proves, recovers, opens and verifies, against known answers.
TEST_P(CpuEngineTest, PassesItsOwnTestAndRefusesWhatIsMalformed) {
  const auto engine =
      NewCpuEngine(Setup::Mainnet(), {.table_mib = 6, .cpu_isa = GetParam()}).value();
  const absl::Cord too_large(std::string(kBytesPerBlob, '\xff'));
  const std::vector<ProveItem> items = {{.data = too_large, .outputs = {.cells = true}},
                                        {.data = absl::Cord("short"), .outputs = {.cells = true}}};
  for (const Source source : {Source::kBlob, Source::kCoefficients, Source::kCells}) {
    const auto results = engine->Prove(items, source, kDefaultCellSize, Urgency::kUrgent).value();
    for (const auto& result : results) EXPECT_TRUE(absl::IsInvalidArgument(result.status()));
  }
  const CellBatch short_lists =
      AllCells(std::string(kBytesPerPoint, '\0'), too_large, {}, kDefaultCellSize);
  const Opening no_points{std::string(48, '\xff'), std::string(32, '\0'), std::string(32, '\0'),
                          std::string(48, '\x80')};
  const BlobClaim claim{too_large, no_points.commitment, no_points.proof};
  for (const auto& verdicts :
       {engine->VerifyCells({&short_lists, 1}, kDefaultCellSize, Urgency::kNormal),
        engine->VerifyOpenings({&no_points, 1}, Urgency::kNormal),
        engine->VerifyBlobs({&claim, 1}, Urgency::kNormal)}) {
    EXPECT_EQ(verdicts.value().at(0).kind, Verdict::Kind::kMalformed);
  }
}

INSTANTIATE_TEST_SUITE_P(, CpuEngineTest, ::testing::Values("auto", "scalar", "portable"),
                         [](const auto& info) { return info.param; });

TEST(CpuIsaTest, TheEngineNamesItsOwnAndRefusesAnUnknownOne) {
  const auto start = [](const char* isa) {
    return NewCpuEngine(Setup::Mainnet(), {.threads = 1, .lazy_tables = true, .cpu_isa = isa});
  };
  EXPECT_EQ(start("scalar").value()->info().device, "1 CPU thread (scalar)");
  EXPECT_EQ(start("auto").value()->info().device.ends_with("(avx512ifma)"),
            __builtin_cpu_supports("avx512ifma") != 0);
  EXPECT_EQ(start("sse").status().message(),
            "FK20_CPU_ISA is \"sse\", expected one of auto, avx512ifma, scalar, portable");
}

}  // namespace
}  // namespace fk20
