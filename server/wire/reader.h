#pragma once

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

namespace fk20 {

// Walks the fields of a serialised protobuf message. Unlike a generated parser it lets its user
// count entries before anything is allocated for them, and it does not copy large values.
//
//   while (reader.Next()) { /* read the value with one method, or call RefuseField() */ }
//   return reader.status();
//
// The first error ends the walk; reads after it return empty values.
class FieldReader {
 public:
  // Both arguments must outlive the reader. `type` names the message in errors.
  FieldReader(const absl::Cord& message, std::string_view type);

  bool Next();
  int field() const { return static_cast<int>(tag_ >> 3); }

  uint64_t Uint64();
  uint32_t Uint32();
  absl::Cord Bytes();  // Shares the message's memory.

  bool HoldsNumber() const;
  void Skip();

  // Reads one occurrence of a repeated field, packed or not.
  void ForEachUint32(absl::FunctionRef<void(uint32_t)> visit);

  // Each of these fails with INVALID_ARGUMENT.
  void Refuse(std::string_view cause);
  void RefuseField();

  void Update(const absl::Status& status) { status_.Update(status); }
  const absl::Status& status() const { return status_; }

 private:
  bool Expect(uint32_t wire_type);
  uint64_t ReadVarint();
  uint64_t ReadShortVarint();
  uint32_t Narrow(uint64_t value);
  int ReadLength();
  void RefuseEncoding();

  const std::string_view type_;
  const int size_;
  google::protobuf::io::CordInputStream stream_;
  google::protobuf::io::CodedInputStream input_;
  uint32_t tag_ = 0;
  absl::Status status_;
};

}  // namespace fk20
