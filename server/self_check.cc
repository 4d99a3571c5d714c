#include "server/self_check.h"

#include <blst.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

absl::Status Failure(std::string_view cause) {
  return absl::UnavailableError(absl::StrCat("the self-check failed: ", cause));
}

absl::Status AllValid(const Engine::Verdicts& verdicts, std::string_view what) {
  FK20_RETURN_IF_ERROR(verdicts.status());
  for (const Verdict& verdict : *verdicts) {
    if (verdict.kind == Verdict::Kind::kValid) continue;
    return Failure(absl::StrCat("the engine made a false ", what, " (", verdict.reason, ")"));
  }
  return absl::OkStatus();
}

// A cord that borrows its bytes.
absl::Cord View(std::string_view bytes) {
  return absl::MakeCordFromExternal(bytes, [] {});
}

// Reduces a big-endian number.
blst_fr ToField(std::string_view bytes) {
  blst_scalar scalar;
  blst_scalar_from_be_bytes(&scalar, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  blst_fr element;
  blst_fr_from_scalar(&element, &scalar);
  return element;
}

std::string ToBytes(const blst_fr& element) {
  blst_scalar scalar;
  blst_scalar_from_fr(&scalar, &element);
  std::string bytes(kBytesPerElement, '\0');
  blst_bendian_from_scalar(reinterpret_cast<uint8_t*>(bytes.data()), &scalar);
  return bytes;
}

std::string SumOfElements(std::string_view elements) {
  blst_fr sum{};
  for (size_t at = 0; at < elements.size(); at += kBytesPerElement) {
    const blst_fr element = ToField(elements.substr(at, kBytesPerElement));
    blst_fr_add(&sum, &sum, &element);
  }
  return ToBytes(sum);
}

// Whether `cells` extend the item's input. True proofs of another polynomial would verify too.
bool Extends(std::string_view cells, const ProveItem& item, Source source, uint32_t cell_size) {
  if (cells.size() != 2 * kBytesPerBlob) return false;
  if (source == Source::kBlob) return item.data == cells.substr(0, kBytesPerBlob);
  const std::string data(item.data);
  // The first evaluation is p(1), to which every coefficient contributes.
  if (source == Source::kCoefficients) return cells.starts_with(SumOfElements(data));
  const size_t width = BytesPerCell(cell_size);
  for (size_t i = 0; i < item.cell_indices.size(); ++i) {
    if (std::memcmp(&data[i * width], &cells[item.cell_indices[i] * width], width) != 0)
      return false;
  }
  return true;
}

CellBatch AllCells(const ProveResult& result, uint32_t cell_size) {
  CellBatch batch{.cells = View(result.cells), .proofs = View(result.cell_proofs)};
  batch.cell_indices.resize(CellsPerBlob(cell_size));
  std::iota(batch.cell_indices.begin(), batch.cell_indices.end(), 0);
  for (size_t i = 0; i < batch.cell_indices.size(); ++i)
    batch.commitments.Append(result.commitment);
  return batch;
}

// A blob proof whose challenge used a commitment other than the blob's fails VerifyBlobs by design.
// It is still an opening of the true commitment, at the specification's compute_challenge.
absl::Status CheckForeignBlobProof(Engine& engine, std::string_view blob, const ProveItem& item,
                                   const ProveResult& result, Urgency urgency) {
  constexpr std::string_view kDomainAndDegree("FSBLOBVERIFY_V1_\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\0",
                                              32);
  const OpenItem at_challenge{
      View(blob), ToBytes(ToField(Sha256({kDomainAndDegree, blob, *item.challenge_commitment})))};
  FK20_ASSIGN_OR_RETURN(const auto opened, engine.Open({&at_challenge, 1}, urgency));
  if (!opened.front().ok()) return Failure(opened.front().status().message());
  const Opening claim{result.commitment, at_challenge.point, opened.front()->value,
                      result.blob_proof};
  return AllValid(engine.VerifyOpenings({&claim, 1}, urgency), "blob proof");
}

}  // namespace

void RequestEvidence(ProveItem& item) { item.outputs.commitment = item.outputs.cells = true; }

absl::Status CheckProofs(Engine& engine, std::span<const ProveItem> items,
                         std::span<const absl::StatusOr<ProveResult>> results, Source source,
                         uint32_t cell_size, Urgency urgency) {
  std::vector<CellBatch> cells;
  std::vector<BlobClaim> blobs;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!results[i].ok()) continue;
    const ProveItem& item = items[i];
    const ProveResult& result = *results[i];
    if (!Extends(result.cells, item, source, cell_size)) {
      return Failure("the engine's cells do not match its input");
    }
    if (item.outputs.cell_proofs) cells.push_back(AllCells(result, cell_size));
    if (!item.outputs.blob_proof) continue;
    const std::string_view blob = std::string_view(result.cells).substr(0, kBytesPerBlob);
    if (item.challenge_commitment.value_or(result.commitment) == result.commitment) {
      blobs.push_back({View(blob), result.commitment, result.blob_proof});
    } else {
      FK20_RETURN_IF_ERROR(CheckForeignBlobProof(engine, blob, item, result, urgency));
    }
  }
  if (!cells.empty()) {
    FK20_RETURN_IF_ERROR(AllValid(engine.VerifyCells(cells, cell_size, urgency), "cell proof"));
  }
  return blobs.empty() ? absl::OkStatus()
                       : AllValid(engine.VerifyBlobs(blobs, urgency), "blob proof");
}

absl::Status CheckProofs(Engine& engine, std::span<const OpenItem> items,
                         std::span<const absl::StatusOr<Opening>> results, Urgency urgency) {
  std::vector<Opening> openings;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!results[i].ok()) continue;
    if (results[i]->point != items[i].point) return Failure("the engine opened the wrong point");
    openings.push_back(*results[i]);
  }
  return AllValid(engine.VerifyOpenings(openings, urgency), "opening");
}

std::optional<size_t> Sampler::Pick(size_t count, absl::Time now) {
  const std::lock_guard lock(mutex_);
  if (now < due_) return std::nullopt;
  due_ = absl::InfiniteFuture();
  return std::uniform_int_distribution<size_t>(0, count - 1)(random_);
}

void Sampler::Done(absl::Time start, absl::Time end) {
  const std::lock_guard lock(mutex_);
  due_ = end + std::max(100 * (end - start), absl::Milliseconds(500));
}

}  // namespace fk20
