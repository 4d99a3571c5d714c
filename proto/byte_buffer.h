// Serialised messages, to and from gRPC's buffers.
#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/slice.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/cord.h"

namespace fk20 {

// No copy. gRPC may hold a slice after its call has failed, so each shares the ownership of the
// cord.
inline grpc::ByteBuffer ToByteBuffer(absl::Cord cord) {
  using Owner = std::shared_ptr<const absl::Cord>;
  const Owner owner = std::make_shared<absl::Cord>(std::move(cord));
  std::vector<grpc::Slice> slices;
  for (const std::string_view chunk : owner->Chunks()) {
    slices.emplace_back(
        const_cast<char*>(chunk.data()), chunk.size(),
        [](void* share) { delete static_cast<Owner*>(share); }, new Owner(owner));
  }
  return {slices.data(), slices.size()};
}

inline std::string Flatten(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return bytes;
}

}  // namespace fk20
