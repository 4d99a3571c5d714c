#include "client/formats/block.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/strings/numbers.h"
#include "client/formats/binary.h"
#include "client/formats/little_endian.h"
#include "client/formats/ssz.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

// What is signed begins with the offset of its message, and the signature.
constexpr size_t kMessageAt = kBytesPerOffset + 96;
// A block has the slot, the proposer, two roots, and the offset of its body.
constexpr size_t kBodyAt = 2 * kBytesPerNumber + 2 * kBytesPerHash + kBytesPerOffset;
// A body has five offsets, and since Altair a sync aggregate and the offsets of later forks' parts.
constexpr size_t kFirstOffsetAt = 200;
constexpr size_t kSyncAggregateAt = kFirstOffsetAt + 5 * kBytesPerOffset;
constexpr size_t kSyncAggregateBytes[] = {160, 100};  // Mainnet's, and the minimal preset's.
constexpr size_t kMostLaterParts = 4;
// Of those, the commitments are the third since Deneb. In Gloas the second is the signed bid.
constexpr size_t kCommitmentsPart = 2, kBidPart = 1;
constexpr size_t kBidSlotAt = 164, kBidCommitmentsOffsetAt = 188;
constexpr size_t kLeastPayloadBytes = 528, kExtraDataOffsetAt = 436;

constexpr size_t kContentsOffsetsBytes = 3 * kBytesPerOffset;
constexpr size_t kGlanceBytes = 512;

// Where the block itself begins, if these are the first bytes of one.
std::optional<size_t> FindBlock(std::string_view head) {
  for (const size_t at : {kMessageAt, size_t{0}}) {
    if (head.size() < at + kBodyAt + kSyncAggregateAt) continue;
    const size_t fixed_bytes = OffsetAt(head, at + kBodyAt + kFirstOffsetAt);
    if ((at == 0 || OffsetAt(head, 0) == at) &&
        OffsetAt(head, at + kBodyAt - kBytesPerOffset) == kBodyAt &&
        fixed_bytes >= kSyncAggregateAt && fixed_bytes < kGlanceBytes) {
      return at;
    }
  }
  return std::nullopt;
}

absl::Status UnknownFork() {
  return BadInput("the SSZ block is damaged, or of a fork that is not known; give it in JSON");
}

absl::StatusOr<std::vector<std::string_view>> LaterParts(std::string_view body) {
  const size_t fixed_bytes = OffsetAt(body, kFirstOffsetAt);
  if (body.size() < fixed_bytes) return BadInput("the SSZ block is truncated");
  std::vector<std::string_view> parts;
  if (fixed_bytes == kSyncAggregateAt) return parts;
  for (const size_t aggregate_bytes : kSyncAggregateBytes) {
    const size_t first = kSyncAggregateAt + aggregate_bytes;
    const size_t count = (fixed_bytes - first) / kBytesPerOffset;
    if (fixed_bytes < first || count > kMostLaterParts) continue;
    for (size_t at = first + count * kBytesPerOffset; at > first;) {
      const size_t start = OffsetAt(body, at -= kBytesPerOffset);
      if (start > body.size()) return BadInput("the SSZ block is truncated, or its offsets wrong");
      parts.insert(parts.begin(), body.substr(start));
      body = body.substr(0, start);
    }
    return parts;
  }
  return UnknownFork();
}

// The body of Gloas has the size of Deneb's or of Electra's, so only the content tells them apart.
absl::StatusOr<std::string_view> FindCommitments(std::span<const std::string_view> parts,
                                                 uint64_t slot) {
  if (parts.size() <= kCommitmentsPart) return "";
  const std::string_view bid = parts[kBidPart];
  if (bid.size() >= kMessageAt + kBidCommitmentsOffsetAt + kBytesPerOffset &&
      OffsetAt(bid, 0) == kMessageAt && NumberAt(bid, kMessageAt + kBidSlotAt) == slot) {
    const size_t start = kMessageAt + OffsetAt(bid, kMessageAt + kBidCommitmentsOffsetAt);
    if (start > kMessageAt + kBidCommitmentsOffsetAt && start <= bid.size())
      return bid.substr(start);
  }
  if (parts[0].size() >= kLeastPayloadBytes &&
      OffsetAt(parts[0], kExtraDataOffsetAt) <= parts[0].size()) {
    return parts[kCommitmentsPart];
  }
  return UnknownFork();
}

absl::StatusOr<Commitments> Checked(Commitments block) {
  if (block.packed.size() % kBytesPerPoint != 0) {
    return BadInput("the block's commitments are truncated: they have %d bytes",
                    block.packed.size());
  }
  if (block.size() > kMaxBlobsPerBundle) {
    return BadInput("the block claims %d blobs, and the limit is %d", block.size(),
                    kMaxBlobsPerBundle);
  }
  return block;
}

absl::Status TooLarge() {
  return BadInput("the SSZ block is over the limit of %d MiB", kMaxBlockBytes >> 20);
}

absl::Status ReadBlock(const BinaryReader& reader, Input& input) {
  const std::string_view bytes = input.Peek(kMaxBlockBytes + 1);
  if (bytes.size() > kMaxBlockBytes) return TooLarge();
  FK20_ASSIGN_OR_RETURN(Commitments block, ReadSszBlock(bytes));
  input.Skip(bytes.size());
  if (!reader.options.with_claims) block.packed.clear();
  return reader.sink(std::move(block));
}

// What a proposer publishes: the offsets of the block, the proofs and the blobs.
bool LooksLikeContents(Input& input) {
  const std::string_view head = input.Peek(kGlanceBytes);
  return head.size() == kGlanceBytes && OffsetAt(head, 0) == kContentsOffsetsBytes &&
         FindBlock(head.substr(kContentsOffsetsBytes));
}

// With the block's commitments in place of the block, it is a bundle.
absl::Status ReadContents(const BinaryReader& reader, Input& input) {
  const std::string_view offsets = input.Peek(kContentsOffsetsBytes);
  const size_t proofs_at = OffsetAt(offsets, kBytesPerOffset);
  const size_t blobs_at = OffsetAt(offsets, 2 * kBytesPerOffset);
  if (blobs_at > kMaxBlockBytes) return TooLarge();
  const std::string_view head = input.Peek(blobs_at);
  if (proofs_at < kContentsOffsetsBytes || proofs_at > blobs_at || head.size() < blobs_at) {
    return BadInput("the SSZ block's contents are truncated, or their offsets wrong");
  }
  FK20_ASSIGN_OR_RETURN(
      const Commitments block,
      ReadSszBlock(head.substr(kContentsOffsetsBytes, proofs_at - kContentsOffsetsBytes)));
  if (reader.options.only_commitments) return reader.sink(block);
  std::string points = WriteSszBundle(block.packed, head.substr(proofs_at), "");
  input.Skip(blobs_at);
  Input bundle([&](std::string& buffer) {
    if (points.empty()) input.MoveSome(buffer);
    buffer += std::exchange(points, {});
    return absl::OkStatus();
  });
  return kSszBundle.read(reader, bundle);
}

}  // namespace

absl::StatusOr<Commitments> ReadSszBlock(std::string_view bytes) {
  const std::optional<size_t> at = FindBlock(bytes);
  if (!at) return BadInput("it is not a beacon block in SSZ");
  const uint64_t slot = NumberAt(bytes, *at);
  FK20_ASSIGN_OR_RETURN(const auto parts, LaterParts(bytes.substr(*at + kBodyAt)));
  FK20_ASSIGN_OR_RETURN(const std::string_view packed, FindCommitments(parts, slot));
  return Checked({.slot = slot, .packed = std::string(packed)});
}

absl::StatusOr<Commitments> ReadJsonBlock(std::string_view text) try {
  using Json = nlohmann::json;
  constexpr std::string_view kBid = "signed_execution_payload_bid", kList = "blob_kzg_commitments";
  constexpr std::string_view kKept[] = {"data", "message", "slot", "body", kBid, kList};
  const Json reply = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& value) {
    return std::cmp_less(depth, kMaxJsonDepth) &&
           (event != Json::parse_event_t::key ||
            std::ranges::count(kKept, value.get<std::string_view>()) > 0);
  });
  const Json &message = reply.at("data").at("message"), &body = message.at("body");
  const Json& slot = message.at("slot");
  Commitments block{.slot = 0};
  if (!absl::SimpleAtoi(slot.is_string() ? slot.get<std::string>() : slot.dump(), &*block.slot)) {
    return BadInput("the block's slot is not a number");
  }
  const Json list =
      body.contains(kBid) ? body.at(kBid).at("message").at(kList) : body.value(kList, Json());
  for (const Json& commitment : list) {
    FK20_ASSIGN_OR_RETURN(const std::string bytes, DecodeValue(commitment.get<std::string>()));
    FK20_RETURN_IF_ERROR(CheckLength("a commitment", bytes.size(), kBytesPerPoint));
    block.packed += bytes;
  }
  return Checked(std::move(block));
} catch (const nlohmann::json::parse_error& error) {
  return BadInput("the JSON is malformed or truncated at byte %d", error.byte);
} catch (const nlohmann::json::exception& error) {
  return BadInput("it is not a beacon block: %s",
                  Printable(std::string(error.what()).substr(0, 100)));
}

const Container kSszBlock = {
    [](Input& input) { return FindBlock(input.Peek(kGlanceBytes)).has_value(); }, ReadBlock};
const Container kSszBlockContents = {LooksLikeContents, ReadContents};

}  // namespace fk20::formats
