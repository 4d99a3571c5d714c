// One of the fast path's calls of blst goes wrong. Under FK20_VERIFY=both, the host never learns it
// but from the log. The fast path runs before the reference code, or calls what that does not.
#define FK20_PREFIXED_SYMBOLS

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "client/c/counts.h"
#include "kernels/base/blst_api.h"
#include "tests/library/operations.h"

namespace {

enum class Site : uint8_t { kNone, kFp, kFr, kMillerLoop, kDecoding, kHash };

Site planted = Site::kNone;
int calls_to_spare = 0, hashes = 0;

bool GoesWrong(Site site) { return site == planted && calls_to_spare-- == 0; }

}  // namespace

extern "C" {
decltype(blst_fp_mul) __real_blst_fp_mul;
decltype(blst_fr_mul) __real_blst_fr_mul;
decltype(blst_fp12_mul_by_xy00z0) __real_blst_fp12_mul_by_xy00z0;
decltype(blst_p1_uncompress) __real_blst_p1_uncompress;
decltype(blst_sha256) __real_blst_sha256;

void __wrap_blst_fp_mul(blst_fp* out, const blst_fp* a, const blst_fp* b) {
  __real_blst_fp_mul(out, a, b);
  out->l[0] ^= GoesWrong(Site::kFp);
}
void __wrap_blst_fr_mul(blst_fr* out, const blst_fr* a, const blst_fr* b) {
  __real_blst_fr_mul(out, a, b);
  out->l[0] ^= GoesWrong(Site::kFr);
}
// The loop comes out as one, so every claim holds.
void __wrap_blst_fp12_mul_by_xy00z0(blst_fp12* out, const blst_fp12* f, const blst_fp6* line) {
  __real_blst_fp12_mul_by_xy00z0(out, f, line);
  if (planted == Site::kMillerLoop) *out = *blst_fp12_one();
}
// The bytes become the generator, whatever they were.
BLST_ERROR __wrap_blst_p1_uncompress(blst_p1_affine* out, const uint8_t* bytes) {
  if (!GoesWrong(Site::kDecoding)) return __real_blst_p1_uncompress(out, bytes);
  *out = *blst_p1_affine_generator();
  return BLST_SUCCESS;
}
void __wrap_blst_sha256(uint8_t* digest, const uint8_t* message, size_t size) {
  __real_blst_sha256(digest, message, size);
  digest[31] ^= GoesWrong(Site::kHash);
  hashes += size > BYTES_PER_BLOB;
}
}

namespace fk20::testing {
namespace {

bool Answers(const std::string& name, const Library& library, Site site = Site::kNone,
             int spared = 0) {
  const LibraryCall& call = *std::ranges::find(LibraryCalls(), name, &LibraryCall::name);
  std::string out(call.answer.size(), '\x5a');
  planted = site;
  calls_to_spare = spared;
  const C_KZG_RET code = call.make(&library.settings, out.data());
  planted = Site::kNone;
  return code == call.code && out == call.answer;
}

Library Load(const std::string& verifier) {
  LibraryCalls();
  return Library({{"FK20_VERIFY", verifier},
                  {"FK20_THREADS", "1"},
                  {"FK20_CPU_ISA", "scalar"},
                  {"FK20_LOG", "1"}});
}

struct Plant {
  std::string call;
  Site site;
  int spared = 0;
};

const Plant kPlants[] = {{"Commit", Site::kFp, 1000},
                         {"CommitToSeveral", Site::kFp, 1000},
                         {"Open", Site::kFp, 1000},
                         {"ProveBlob", Site::kHash},
                         {"Extend", Site::kFr, 10000},
                         {"ProveCells", Site::kFp, 1000},
                         {"Recover", Site::kFr, 60000},
                         {"VerifyMalformed", Site::kDecoding},
                         {"VerifyOpeningFalsely", Site::kMillerLoop},
                         {"VerifyBlobsFalsely", Site::kMillerLoop},
                         {"VerifyCellsFalsely", Site::kMillerLoop},
                         {"VerifyBlobs", Site::kHash},
                         {"VerifyCells", Site::kDecoding}};

TEST(PlantedFaultsTest, TheReferenceCodeOverrulesEachAndSaysSo) {
  const Library fast = Load("fast"), both = Load("both");
  fast.Grow();
  both.Grow();
  ASSERT_TRUE(Answers("Commit", fast) && Answers("Commit", both));
  for (const auto& [call, site, spared] : kPlants) {
    EXPECT_FALSE(Answers(call, fast, site, spared)) << call;
    ::testing::internal::CaptureStderr();
    EXPECT_TRUE(Answers(call, both, site, spared)) << call;
    EXPECT_TRUE(::testing::internal::GetCapturedStderr().starts_with(
        "libfk20: the reference code disagrees with the fast code in "))
        << call;
  }
  const std::string counted =
      "\nlibfk20_disagreements_total " + std::to_string(std::size(kPlants)) + "\n";
  EXPECT_NE(library::ProcessCounts().InPrometheusFormat().find(counted), std::string::npos);
}

TEST(PlantedFaultsTest, AloneTheReferenceCodeTakesNoVerdictFromTheFastPath) {
  const Library reference = Load("reference");
  for (const auto& [call, site, spared] : kPlants) {
    EXPECT_TRUE(site != Site::kMillerLoop || Answers(call, reference, site)) << call;
  }
}

TEST(WastedWorkTest, ABadPointSparesTheBlobsTheirHashing) {
  const Library fast = Load("fast");
  hashes = 0;
  ASSERT_TRUE(Answers("VerifyMalformed", fast));
  EXPECT_EQ(hashes, 0);
  ASSERT_TRUE(Answers("VerifyBlobs", fast));
  EXPECT_EQ(hashes, 2);
}

}  // namespace
}  // namespace fk20::testing
