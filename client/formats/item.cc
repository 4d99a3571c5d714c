#include "client/formats/item.h"

#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"
#include "client/formats/input.h"
#include "client/formats/little_endian.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

bool IsZero(std::string_view bytes) { return bytes.find_first_not_of('\0') == bytes.npos; }

// Nodes serve zeros or the point at infinity. Infinity is also the true proof of a constant blob.
bool IsPlaceholder(std::string_view proof, std::string_view blob) {
  if (proof.empty() || blob.empty() || !IsZero(proof.substr(1))) return false;
  return proof[0] == '\0' ||
         (proof[0] == '\xc0' && !blob.starts_with(blob.substr(kBytesPerElement)));
}

absl::Status CheckEvaluation(const Evaluation& evaluation, const Record& record) {
  FK20_RETURN_IF_ERROR(CheckLength("the point", evaluation.point.size(), kBytesPerElement));
  FK20_RETURN_IF_ERROR(CheckLength("the value", evaluation.value.size(), kBytesPerElement));
  FK20_RETURN_IF_ERROR(CheckLength("the proof", evaluation.proof.size(), kBytesPerPoint));
  if (!record.blob.empty() || !record.cells.empty()) return CheckRecord(record);
  return CheckLength("the commitment", record.commitment.size(), kBytesPerPoint);
}

}  // namespace

// The list's length is the sibling just below the branch from the list.
void Draft::ReadBranch(std::string_view branch) {
  if (branch.size() != kBytesPerCommitmentBranch) return;
  block.branch = branch.substr(branch.size() - kBytesPerListBranch);
  const std::string_view length =
      branch.substr(branch.size() - kBytesPerListBranch - kBytesPerHash, kBytesPerHash);
  if (IsZero(length.substr(kBytesPerNumber)) && !IsZero(length)) block_blobs = NumberAt(length, 0);
}

void Draft::DecodeCellProofs() {
  if (cell_proof_digits.empty()) return;
  std::string packed;
  ABSL_CHECK(absl::HexStringToBytes(std::exchange(cell_proof_digits, {}), &packed));
  for (std::string& proof : Unpack(packed, kBytesPerPoint)) {
    record.cell_proofs.emplace_hint(record.cell_proofs.end(), record.cell_proofs.size(),
                                    std::move(proof));
  }
}

absl::Status Draft::Finish() {
  DecodeCellProofs();
  if (!blob_text.empty()) {
    absl::StatusOr<std::string> blob = DecodeValue(std::exchange(blob_text, {}));
    if (!blob.ok()) return BadInput("the blob: %s", blob.status().message());
    record.blob = *std::move(blob);
  }
  FK20_RETURN_IF_ERROR(evaluation ? CheckEvaluation(*evaluation, record) : CheckRecord(record));
  if (may_have_placeholder && IsPlaceholder(record.blob_proof, record.blob.Flatten())) {
    record.blob_proof.clear();
    record.placeholder_proof = true;
  }
  return absl::OkStatus();
}

}  // namespace fk20::formats
