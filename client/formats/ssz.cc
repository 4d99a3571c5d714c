#include "client/formats/ssz.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "client/formats/binary.h"
#include "client/formats/little_endian.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kOffsetsBytes = 12;

struct Counts {
  size_t commitments;
  size_t proofs;
};

std::optional<Counts> ReadOffsets(std::string_view head) {
  if (head.size() < kOffsetsBytes) return std::nullopt;
  const size_t commitments = OffsetAt(head, 0), proofs = OffsetAt(head, 4),
               blobs = OffsetAt(head, 8);
  if (commitments != kOffsetsBytes || proofs < commitments || blobs < proofs ||
      (proofs - commitments) % kBytesPerPoint != 0 || (blobs - proofs) % kBytesPerPoint != 0) {
    return std::nullopt;
  }
  return Counts{(proofs - commitments) / kBytesPerPoint, (blobs - proofs) / kBytesPerPoint};
}

}  // namespace

bool LooksLikeSszBundle(std::string_view head) { return ReadOffsets(head).has_value(); }

absl::StatusOr<Bundle> ReadSszBundle(Input& input) {
  const std::optional<Counts> counts = ReadOffsets(input.Peek(kOffsetsBytes));
  if (!counts) return BadInput("it does not begin with the offsets of an SSZ BlobsBundle");
  const size_t blobs = counts->commitments;
  if (blobs > kMaxBlobsPerBundle) {
    return BadInput("the SSZ bundle claims %d blobs, and the limit is %d", blobs,
                    kMaxBlobsPerBundle);
  }
  if (counts->proofs > blobs * CellsPerBlob(kDefaultCellSize)) {
    return BadInput("the SSZ bundle claims %d proofs for %d blobs", counts->proofs, blobs);
  }
  const size_t points_bytes = (blobs + counts->proofs) * kBytesPerPoint;
  const size_t size = kOffsetsBytes + points_bytes + blobs * kBytesPerBlob;
  const std::string_view bytes = input.Peek(size + 1);
  if (bytes.size() < size) {
    return BadInput("the SSZ bundle is truncated: it has %d of the %d bytes that %d blobs take",
                    bytes.size(), size, blobs);
  }
  if (bytes.size() > size) return BadInput("more follows the SSZ bundle's %d blobs", blobs);
  input.Skip(size);
  const std::string_view points = bytes.substr(kOffsetsBytes, points_bytes);
  return Bundle{.blobs = Unpack(bytes.substr(kOffsetsBytes + points_bytes), kBytesPerBlob),
                .commitments = Unpack(points.substr(0, blobs * kBytesPerPoint), kBytesPerPoint),
                .proofs = Unpack(points.substr(blobs * kBytesPerPoint), kBytesPerPoint)};
}

std::string WriteSszBundle(std::string_view commitments, std::string_view proofs,
                           std::string_view blobs) {
  const size_t proofs_at = kOffsetsBytes + commitments.size();
  return absl::StrCat(OffsetBytes(kOffsetsBytes), OffsetBytes(proofs_at),
                      OffsetBytes(proofs_at + proofs.size()), commitments, proofs, blobs);
}

const Container kSszBundle = {
    [](Input& input) { return LooksLikeSszBundle(input.Peek(kOffsetsBytes)); },
    [](const BinaryReader& reader, Input& input) -> absl::Status {
      FK20_ASSIGN_OR_RETURN(Bundle bundle, ReadSszBundle(input));
      return reader.Emit(std::move(bundle));
    }};

}  // namespace fk20::formats
