// The bounds on what callers can make the server hold. Each field has the name of its flag.
#pragma once

#include <algorithm>
#include <cstddef>

#include "absl/time/time.h"
#include "kernels/spec.h"

namespace fk20 {

inline constexpr size_t kMiB = size_t{1} << 20;

// A caller that keeps pinging more often than this loses its connection.
inline constexpr int kMinPingIntervalMs = 250;

struct Limits {
  size_t max_blobs_per_request = 512;
  size_t max_cells_per_request = 32768;
  size_t max_openings_per_request = 16384;
  size_t max_response_bytes = 160 * kMiB;
  size_t max_queued_blobs = 2048;
  size_t max_buffer_mib = 2048;
  size_t max_calls = 1024;
  size_t max_connections = 1024;
  absl::Duration stall_timeout = absl::Seconds(60);

  // The size of the largest request that the counts allow, with room for framing. A blob is at its
  // largest in Recover, as all of its cells.
  size_t MaxRequestBytes() const {
    return kMiB + std::max({max_blobs_per_request * (2 * kBytesPerBlob + 2048),
                            max_cells_per_request * (BytesPerCell(kDefaultCellSize) + 128),
                            max_openings_per_request * 192});
  }

  // What all requests and replies may come to: the budget, its reserve, and those still arriving.
  size_t MostHeldBytes() const { return max_buffer_mib * kMiB * 3 / 2 + 2 * MaxRequestBytes(); }

  // The most that the process grows beyond its size at rest.
  size_t MemoryBound() const { return 2 * max_buffer_mib * kMiB + 4 * MaxRequestBytes(); }
};

}  // namespace fk20
