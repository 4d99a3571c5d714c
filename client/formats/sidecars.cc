// BlobSidecars in SSZ, back to back, as the Beacon API serves them and some nodes store them. Each
// is an index, the blob, its commitment and proof, the block's header and a Merkle branch.
#include <blst.h>

#include "client/formats/binary.h"
#include "client/formats/little_endian.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kBlobAt = kBytesPerNumber;
constexpr size_t kCommitmentAt = kBlobAt + kBytesPerBlob;
constexpr size_t kProofAt = kCommitmentAt + kBytesPerPoint;
constexpr size_t kHeaderAt = kProofAt + kBytesPerPoint;
constexpr size_t kBranchAt = kHeaderAt + kBytesPerHeader;
constexpr size_t kBytesPerSidecar = kBranchAt + kBytesPerCommitmentBranch;
constexpr uint64_t kMaxCommitmentsPerBlock = 4096;

// As the only field of a container, the list comes after its offset.
size_t OffsetBefore(Input& input) {
  const std::optional<uint64_t> size = input.SizeLeft();
  if (size && *size % kBytesPerSidecar == 0) return 0;
  const std::string_view head = input.Peek(kBytesPerOffset + kBytesPerSidecar);
  const bool has_offset =
      head.size() == kBytesPerOffset + kBytesPerSidecar && OffsetAt(head, 0) == kBytesPerOffset;
  // A sidecar with the index 4 begins with the same bytes. Only one reading gives a likely slot.
  return has_offset && NumberAt(head, kHeaderAt) >> 32 != 0 ? kBytesPerOffset : 0;
}

bool IsPointInGroup(std::string_view bytes) {
  blst_p1_affine point;
  return blst_p1_uncompress(&point, reinterpret_cast<const byte*>(bytes.data())) == BLST_SUCCESS &&
         blst_p1_affine_in_g1(&point);
}

// Raw blobs may begin just as a sidecar does, so this looks past the first blob.
bool LooksLikeSszSidecars(Input& input) {
  const std::string_view start = input.Peek(kBytesPerNumber);
  if (start.size() < kBytesPerNumber || OffsetAt(start, 0) >= kMaxCommitmentsPerBlock) return false;
  if (input.Peek(kHeadBytes).size() < kBytesPerSidecar) return false;
  const size_t offset = OffsetBefore(input);
  const std::string_view first = input.Peek(kHeadBytes).substr(offset);
  if (NumberAt(first, 0) >= kMaxCommitmentsPerBlock) return false;
  if (const std::optional<uint64_t> size = input.SizeLeft()) {
    const bool fits = (*size - offset) % kBytesPerSidecar == 0;
    if (fits != (*size % kBytesPerBlob == 0)) return fits;
  }
  return NumberAt(first, kHeaderAt) >> 32 == 0 &&
         (IsPointInGroup(first.substr(kCommitmentAt)) || IsPointInGroup(first.substr(kProofAt)));
}

absl::Status ReadSszSidecars(const BinaryReader& reader, Input& input) {
  input.Skip(OffsetBefore(input));
  for (size_t count = 0; !input.AtEnd(); ++count) {
    const std::string_view bytes = input.Peek(kBytesPerSidecar);
    if (bytes.size() < kBytesPerSidecar) {
      return BadInput("SSZ blob sidecar %d is truncated: it has %d of %d bytes", count,
                      bytes.size(), kBytesPerSidecar);
    }
    Draft draft{.record = {.blob = absl::Cord(std::string(bytes.substr(kBlobAt, kBytesPerBlob)))},
                .list_depth = 1,
                .block = {.slot = NumberAt(bytes, kHeaderAt),
                          .header = std::string(bytes.substr(kHeaderAt, kBytesPerHeader))},
                .position = NumberAt(bytes, 0),
                .may_have_placeholder = true};
    if (*draft.position >= kMaxCommitmentsPerBlock) {
      return BadInput("SSZ blob sidecar %d has the index %d", count, *draft.position);
    }
    draft.ReadBranch(bytes.substr(kBranchAt));
    if (reader.options.with_claims) {
      draft.record.commitment = bytes.substr(kCommitmentAt, kBytesPerPoint);
      draft.record.blob_proof = bytes.substr(kProofAt, kBytesPerPoint);
    }
    input.Skip(kBytesPerSidecar);
    FK20_RETURN_IF_ERROR(reader.sink(std::move(draft)));
  }
  return absl::OkStatus();
}

}  // namespace

const Container kSszSidecars = {LooksLikeSszSidecars, ReadSszSidecars};

}  // namespace fk20::formats
