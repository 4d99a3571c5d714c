#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/cord.h"
#include "google/protobuf/io/coded_stream.h"

namespace fk20 {

// Serialises a protobuf message field by field. Unlike a generated class it does not copy large
// values. Number and Bytes leave out a default value, and Message never does.
class FieldWriter {
 public:
  // A message is its fields in any order, so `start` may hold some that are serialised already.
  explicit FieldWriter(std::string start = {}) : message_(std::move(start)) {}

  FieldWriter& Number(int field, uint64_t value) {
    if (value != 0) Header(field << 3, value);
    return *this;
  }

  FieldWriter& Bytes(int field, std::string value) {
    if (value.empty()) return *this;
    Header(field << 3 | kLengthDelimited, value.size());
    message_.Append(std::move(value));
    return *this;
  }

  FieldWriter& Message(int field, absl::Cord value) {
    Header(field << 3 | kLengthDelimited, value.size());
    message_.Append(std::move(value));
    return *this;
  }

  absl::Cord Finish() { return std::move(message_); }

 private:
  static constexpr int kLengthDelimited = 2;

  void Header(int tag, uint64_t number) {
    using Output = google::protobuf::io::CodedOutputStream;
    std::array<uint8_t, 15> bytes;
    const uint8_t* end =
        Output::WriteVarint64ToArray(number, Output::WriteTagToArray(tag, bytes.data()));
    message_.Append(
        std::string_view(reinterpret_cast<const char*>(bytes.data()), end - bytes.data()));
  }

  absl::Cord message_;
};

}  // namespace fk20
