// Serialised messages, to and from gRPC's buffers.
#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/slice.h>

#include <memory>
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

// Shares memory rather than copy it.
inline absl::Cord ToCord(const grpc::ByteBuffer& buffer) {
  constexpr size_t kWorthSharing = 512;  // And longer than what a slice holds inline.
  std::vector<grpc::Slice> slices;
  absl::Cord cord;
  if (!buffer.Dump(&slices).ok()) return cord;
  for (grpc::Slice& slice : slices) {
    const std::string_view bytes(reinterpret_cast<const char*>(slice.begin()), slice.size());
    if (bytes.size() < kWorthSharing) {
      cord.Append(bytes);
    } else {
      cord.Append(absl::MakeCordFromExternal(bytes, [owner = std::move(slice)] {}));
    }
  }
  return cord;
}

}  // namespace fk20
