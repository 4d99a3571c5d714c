// The builder API's containers in SSZ that have an execution payload, and after it a BlobsBundle.
#include <algorithm>

#include "client/formats/binary.h"
#include "client/formats/little_endian.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

struct Layout {
  size_t offsets_at;  // Of the payload, the bundle, and whatever follows that.
  size_t fixed_bytes;
  bool ends_with_bundle;
};

constexpr size_t kBidTraceBytes = 236;
constexpr Layout kLayouts[] = {
    {0, 8, true},                  // What a relay gives a proposer.
    {kBidTraceBytes, 340, true},   // A builder's submission, in Deneb.
    {kBidTraceBytes, 344, false},  // Since Electra, with the execution requests.
    {kBidTraceBytes, 348, false},  // The same with a relay's data for adjusting bids.
};

// A payload's first offset, which is the size of its fixed part, is that of its extra data.
constexpr size_t kExtraDataOffsetAt = 436;
constexpr size_t kLeastPayloadBytes = 528;
constexpr size_t kGlanceBytes = 1024;

const Layout* LayoutOf(std::string_view head) {
  if (head.size() < kGlanceBytes) return nullptr;
  const Layout* found = std::ranges::find_if(kLayouts, [&](const Layout& layout) {
    const size_t extra_data_at = OffsetAt(head, layout.fixed_bytes + kExtraDataOffsetAt);
    return OffsetAt(head, layout.offsets_at) == layout.fixed_bytes &&
           extra_data_at >= kLeastPayloadBytes && extra_data_at < kGlanceBytes;
  });
  return found == std::end(kLayouts) ? nullptr : found;
}

// The next `size` bytes of `input`, or all that it has.
Input Slice(Input& input, uint64_t size) {
  return Input([&input, size](std::string& buffer) mutable {
    const std::string_view piece = input.PeekSome().substr(0, size);
    buffer += piece;
    input.Skip(piece.size());
    size -= piece.size();
    return absl::OkStatus();
  });
}

void Drain(Input input) {
  while (!input.AtEnd()) input.Skip(input.PeekSome().size());
}

absl::Status Read(const BinaryReader& reader, Input& input) {
  const std::string_view head = input.Peek(kGlanceBytes);
  const Layout& layout = *LayoutOf(head);
  const uint64_t start = OffsetAt(head, layout.offsets_at + kBytesPerOffset);
  const uint64_t end = layout.ends_with_bundle
                           ? UINT64_MAX
                           : OffsetAt(head, layout.offsets_at + 2 * kBytesPerOffset);
  if (start < layout.fixed_bytes + kLeastPayloadBytes || end < start) {
    return BadInput("the offsets of the SSZ payload and bundle are out of order");
  }
  Drain(Slice(input, start));
  if (input.AtEnd()) return BadInput("the SSZ payload is truncated, or has no bundle after it");
  Input bundle = Slice(input, end - start);
  FK20_RETURN_IF_ERROR(kSszBundle.read(reader, bundle));
  Drain(Slice(input, UINT64_MAX));  // A checksum around the file comes last.
  return absl::OkStatus();
}

}  // namespace

const Container kSszBundleInPayload = {
    [](Input& input) { return LayoutOf(input.Peek(kGlanceBytes)) != nullptr; }, Read};

}  // namespace fk20::formats
