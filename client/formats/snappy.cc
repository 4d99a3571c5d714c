#include "client/formats/snappy.h"

#include <snappy.h>

#include <bit>

#include "absl/crc/crc32c.h"
#include "client/formats/little_endian.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kHeaderBytes = 4;  // The type, and three bytes of size.
constexpr size_t kChecksumBytes = 4;
constexpr size_t kMaxFrameBytes = 64 << 10;
constexpr uint8_t kCompressed = 0, kStored = 1, kFirstSkippable = 0x80;

uint32_t Checksum(std::string_view bytes) {
  return std::rotr(static_cast<uint32_t>(absl::ComputeCrc32c(bytes)), 15) + 0xa282ead8;
}

bool Uncompress(std::string_view packed, size_t limit, std::string& content) {
  size_t size = 0;
  return snappy::GetUncompressedLength(packed.data(), packed.size(), &size) && size <= limit &&
         snappy::Uncompress(packed.data(), packed.size(), &content);
}

absl::Status ReadFrame(Input& packed, std::string& buffer) {
  std::string_view frame = packed.Peek(kHeaderBytes);
  const size_t size = kHeaderBytes + (frame.size() == kHeaderBytes ? NumberAt(frame, 1, 3) : 0);
  frame = packed.Peek(size);
  if (frame.size() < size) return BadInput("the snappy data is truncated");
  packed.Skip(size);
  const uint8_t type = frame[0];
  if (type >= kFirstSkippable) return absl::OkStatus();
  if (type > kStored || size < kHeaderBytes + kChecksumBytes) {
    return BadInput("the snappy data is damaged: a frame is of no known kind");
  }
  std::string_view content = frame.substr(kHeaderBytes + kChecksumBytes);
  std::string uncompressed;
  if (type == kCompressed) {
    if (!Uncompress(content, kMaxFrameBytes, uncompressed)) {
      return BadInput("the snappy data is damaged: a frame cannot be decompressed");
    }
    content = uncompressed;
  }
  if (Checksum(content) != NumberAt(frame, kHeaderBytes, kChecksumBytes)) {
    return BadInput("the snappy data is damaged: a checksum is wrong");
  }
  buffer += content;
  return absl::OkStatus();
}

}  // namespace

Input ReadSnappyFrames(Input& packed) {
  return Input([&packed](std::string& buffer) {
    for (const size_t before = buffer.size(); buffer.size() == before && !packed.AtEnd();) {
      FK20_RETURN_IF_ERROR(FirstCause(packed, ReadFrame(packed, buffer)));
    }
    return packed.status();
  });
}

// It begins with its size, which for anything worth reading sets the first byte's high bit. No
// blob does so, and no text but by its byte order mark.
std::optional<Input> ReadRawSnappy(Input& packed, bool said_to_be_snappy) {
  if (packed.AtEnd() || static_cast<uint8_t>(packed.Peek(1)[0]) < 0x80) return std::nullopt;
  const std::string_view head = packed.PeekLine(8);
  size_t size = 0;
  const bool has_size = snappy::GetUncompressedLength(head.data(), head.size(), &size);
  if (has_size && size <= kMaxRawSnappyBytes) {
    const size_t most = snappy::MaxCompressedLength(size);
    const std::string_view whole = packed.SizeLeft() > most ? "" : packed.Peek(most + 1);
    if (std::string content; Uncompress(whole, size, content) && packed.status().ok()) {
      return Input(std::move(content));
    }
  }
  if (!said_to_be_snappy) return std::nullopt;
  return Input::Failing(FirstCause(
      packed, size > kMaxRawSnappyBytes
                  ? BadInput("the snappy data claims %d bytes, and the limit without frames is %d",
                             size, kMaxRawSnappyBytes)
                  : BadInput("the snappy data is damaged or truncated")));
}

}  // namespace fk20::formats
