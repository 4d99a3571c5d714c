#include "client/formats/payload.h"

#include "client/formats/input.h"
#include "kernels/hash.h"

namespace fk20::formats {
namespace {

// The header: this signature, whose last byte is the format's version; a byte that is 1 in the last
// blob; the blob's index and its piece's length, in four bytes each; and the checksum.
constexpr std::string_view kSignature("\0FK20\1", 6);
constexpr size_t kLastAt = 6;
constexpr size_t kIndexAt = 7;
constexpr size_t kLengthAt = 11;
constexpr size_t kChecksumAt = 15;
constexpr size_t kPayloadBytesPerElement = kBytesPerElement - 1;

void AppendNumber(size_t number, std::string& bytes) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
}

uint32_t NumberAt(std::string_view bytes, size_t at) {
  uint32_t number = 0;
  for (const uint8_t byte : bytes.substr(at, 4)) number = number << 8 | byte;
  return number;
}

}  // namespace

std::string PayloadEncoder::Encode(std::string_view piece, bool last) {
  std::string blob(kSignature);
  blob += static_cast<char>(last);
  AppendNumber(blobs_++, blob);
  AppendNumber(piece.size(), blob);
  checksum_ = Sha256({checksum_, blob, piece}).substr(0, kBytesPerElement - kChecksumAt);
  blob += checksum_;
  for (size_t at = 0; at < piece.size(); at += kPayloadBytesPerElement) {
    blob += '\0';
    blob += piece.substr(at, kPayloadBytesPerElement);
  }
  blob.resize(kBytesPerBlob);
  return blob;
}

absl::StatusOr<std::string> PayloadDecoder::Decode(std::string_view blob) {
  if (finished_) return BadInput("it follows the last blob of the encoded file");
  if (!blob.starts_with(kSignature)) return BadInput("it was not written by `fk20 encode`");
  if (NumberAt(blob, kIndexAt) != encoder_.blobs()) {
    return BadInput("it is blob %d of an encoded file, and blob %d must come next",
                    NumberAt(blob, kIndexAt), encoder_.blobs());
  }
  std::string piece;
  for (size_t at = kBytesPerElement; at < blob.size(); at += kBytesPerElement) {
    piece += blob.substr(at + 1, kPayloadBytesPerElement);
  }
  finished_ = blob[kLastAt] != 0;
  if (finished_) piece = piece.substr(0, NumberAt(blob, kLengthAt));
  if (encoder_.Encode(piece, finished_) != blob) {
    return BadInput("it does not match its checksum: it is damaged, or belongs to another file");
  }
  return piece;
}

absl::Status PayloadDecoder::Finish() const {
  if (finished_) return absl::OkStatus();
  return BadInput("the encoded file is truncated: its blob %d is missing", encoder_.blobs());
}

}  // namespace fk20::formats
