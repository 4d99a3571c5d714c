#include "kernels/engine/self_test.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "kernels/cells.h"
#include "kernels/engine/blob_claim.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

// SHA-256 of the known blob's commitment and cell proofs, as c-kzg-4844 computes them.
constexpr std::string_view kMainnetAnswer =
    "0a845a676cd3d1a33e78cafeb5df9dc83974f5a8bf5b4c821929bda937fcfc77";

// Element i is SHA-256 of i in decimal, with its first byte cleared.
std::string KnownBlob() {
  std::string blob;
  for (uint32_t i = 0; i < kElementsPerBlob; ++i) {
    blob += Sha256({absl::StrCat(i)}).replace(0, 1, 1, '\0');
  }
  return blob;
}

absl::Status Expect(bool holds, uint32_t cell_size, std::string_view otherwise) {
  if (holds) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("the self-test failed at cell size ", cell_size, ": ", otherwise));
}

// From the second half of the cells, which holds none of the blob's own elements.
absl::Status TestRecoveryAndOpenings(Engine& engine, const ProveResult& proved, uint32_t size) {
  ProveItem half{.data = absl::Cord(proved.cells.substr(kBytesPerBlob)),
                 .cell_indices = std::vector<uint32_t>(CellsPerBlob(size) / 2),
                 .outputs = {.cells = true, .blob_proof = true}};
  std::iota(half.cell_indices.begin(), half.cell_indices.end(), half.cell_indices.size());
  FK20_ASSIGN_OR_RETURN(const auto recovered,
                        engine.Prove({&half, 1}, Source::kCells, size, Urgency::kNormal));
  FK20_RETURN_IF_ERROR(
      Expect(recovered[0].ok() && recovered[0]->cells == proved.cells, size, "recovery is wrong"));

  const BlobClaim claim{absl::Cord(KnownBlob()), proved.commitment, recovered[0]->blob_proof};
  FK20_ASSIGN_OR_RETURN(const auto verdicts, engine.VerifyBlobs({&claim, 1}, Urgency::kNormal));
  FK20_RETURN_IF_ERROR(
      Expect(verdicts[0].kind == Verdict::Kind::kValid, size, "the blob proof does not verify"));

  // A blob proof is the opening at its challenge.
  FK20_ASSIGN_OR_RETURN(const Opening truth, ToOpening(claim));
  const OpenItem item{claim.blob, truth.point};
  FK20_ASSIGN_OR_RETURN(const auto opened, engine.Open({&item, 1}, Urgency::kNormal));
  const bool same = opened[0].ok() && opened[0]->commitment == truth.commitment &&
                    opened[0]->value == truth.value && opened[0]->proof == truth.proof;
  return Expect(same, size, "an opening is wrong");
}

absl::Status TestCellSize(Engine& engine, const Setup& setup, size_t copies, uint32_t size) {
  const std::string blob = KnownBlob();
  std::vector<ProveItem> items(
      copies, {.data = absl::Cord(blob),
               .outputs = {.commitment = true, .cell_proofs = true, .cells = true}});
  FK20_ASSIGN_OR_RETURN(const auto results,
                        engine.Prove(items, Source::kBlob, size, Urgency::kNormal));
  FK20_RETURN_IF_ERROR(Expect(results[0].ok(), size, results[0].status().message()));
  const ProveResult& result = *results[0];
  FK20_RETURN_IF_ERROR(Expect(result.cells.starts_with(blob), size, "the cells are wrong"));
  if (copies > 1) {
    items.resize(1);
    FK20_ASSIGN_OR_RETURN(auto others, engine.Prove(items, Source::kBlob, size, Urgency::kUrgent));
    others.insert(others.end(), results.begin(), results.end());
    const bool agree = std::ranges::all_of(others, [&](const auto& other) {
      return other.ok() && other->commitment == result.commitment &&
             other->cell_proofs == result.cell_proofs && other->cells == result.cells;
    });
    FK20_RETURN_IF_ERROR(Expect(agree, size, "equal blobs got different results"));
  }
  if (size == kDefaultCellSize && setup.is_mainnet()) {
    const std::string answer = Sha256({result.commitment, result.cell_proofs});
    FK20_RETURN_IF_ERROR(Expect(absl::BytesToHexString(answer) == kMainnetAnswer, size,
                                "the proofs differ from the known ones"));
  }

  FK20_RETURN_IF_ERROR(TestRecoveryAndOpenings(engine, result, size));

  const CellBatch all =
      AllCells(result.commitment, absl::Cord(result.cells), absl::Cord(result.cell_proofs), size);
  const CellBatch misplaced = {absl::Cord(result.commitment),
                               {1},
                               all.cells.Subcord(0, BytesPerCell(size)),
                               all.proofs.Subcord(0, kBytesPerPoint)};
  FK20_ASSIGN_OR_RETURN(const std::vector<Verdict> verdicts,
                        engine.VerifyCells(std::vector{all, misplaced}, size, Urgency::kNormal));
  FK20_RETURN_IF_ERROR(
      Expect(verdicts[0].kind == Verdict::Kind::kValid, size, "the proofs do not verify"));
  return Expect(verdicts[1].kind == Verdict::Kind::kInvalid, size, "a false proof verifies");
}

}  // namespace

absl::Status SelfTest(Engine& engine, const Setup& setup, size_t copies) {
  for (const uint32_t size : engine.info().cell_sizes) {
    FK20_RETURN_IF_ERROR(TestCellSize(engine, setup, copies, size));
  }
  return absl::OkStatus();
}

}  // namespace fk20
