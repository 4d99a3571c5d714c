#include "server/wire/reader.h"

#include "absl/strings/str_cat.h"
#include "google/protobuf/wire_format_lite.h"

namespace fk20 {
namespace {

constexpr uint32_t kWireTypeMask = 7;
constexpr uint32_t kVarint = 0;
constexpr uint32_t kLengthDelimited = 2;

}  // namespace

FieldReader::FieldReader(const absl::Cord& message, std::string_view type)
    : type_(type), size_(static_cast<int>(message.size())), stream_(&message), input_(&stream_) {}

bool FieldReader::Next() {
  if (!status_.ok() || input_.CurrentPosition() == size_) return false;
  tag_ = Narrow(ReadShortVarint());
  return status_.ok();
}

uint64_t FieldReader::Uint64() { return Expect(kVarint) ? ReadVarint() : 0; }

uint32_t FieldReader::Uint32() { return Narrow(Uint64()); }

absl::Cord FieldReader::Bytes() {
  absl::Cord bytes;
  if (Expect(kLengthDelimited) && !input_.ReadCord(&bytes, ReadLength())) RefuseEncoding();
  return bytes;
}

bool FieldReader::HoldsNumber() const { return (tag_ & kWireTypeMask) == kVarint; }

void FieldReader::Skip() {
  if ((tag_ & kWireTypeMask) == kLengthDelimited) {
    input_.Skip(ReadLength());
  } else if (!google::protobuf::internal::WireFormatLite::SkipField(&input_, tag_)) {
    RefuseEncoding();
  }
}

void FieldReader::ForEachUint32(absl::FunctionRef<void(uint32_t)> visit) {
  if ((tag_ & kWireTypeMask) != kLengthDelimited) {
    if (const uint32_t value = Uint32(); status_.ok()) visit(value);
    return;
  }
  const int length = ReadLength();
  const int end = input_.CurrentPosition() + length;
  while (status_.ok() && input_.CurrentPosition() < end) {
    if (const uint32_t value = Narrow(ReadVarint()); status_.ok()) visit(value);
  }
  if (input_.CurrentPosition() != end) RefuseEncoding();
}

void FieldReader::Refuse(std::string_view cause) { Update(absl::InvalidArgumentError(cause)); }

void FieldReader::RefuseField() {
  Refuse(absl::StrCat(type_, " has the unknown field ", field(), "; is the server out of date?"));
}

bool FieldReader::Expect(uint32_t wire_type) {
  if ((tag_ & kWireTypeMask) != wire_type) {
    Refuse(absl::StrCat("field ", field(), " of ", type_, " has the wrong type"));
  }
  return status_.ok();
}

uint64_t FieldReader::ReadVarint() {
  if (uint64_t value = 0; input_.ReadVarint64(&value)) return value;
  RefuseEncoding();
  return 0;
}

// Protobuf allows a tag or a length five bytes, however small it is.
uint64_t FieldReader::ReadShortVarint() {
  const int start = input_.CurrentPosition();
  const uint64_t value = ReadVarint();
  if (input_.CurrentPosition() - start > 5) RefuseEncoding();
  return value;
}

uint32_t FieldReader::Narrow(uint64_t value) {
  if (value <= UINT32_MAX) return static_cast<uint32_t>(value);
  Refuse(absl::StrCat(type_, " holds the number ", static_cast<int64_t>(value),
                      ", which is out of range"));
  return 0;
}

int FieldReader::ReadLength() {
  const uint64_t length = ReadShortVarint();
  if (length <= static_cast<uint64_t>(size_ - input_.CurrentPosition())) {
    return static_cast<int>(length);
  }
  RefuseEncoding();
  return 0;
}

void FieldReader::RefuseEncoding() { Refuse(absl::StrCat(type_, " is not a protobuf message")); }

}  // namespace fk20
