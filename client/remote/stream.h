// Prove and Recover over the Stream RPC, surviving the loss of a stream.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/remote/link.h"

namespace fk20::client {

// Sends the items in jobs of at most `blobs_per_job`. When a stream breaks or a job is shed, a new
// stream takes the items that have no answer yet.
absl::StatusOr<std::vector<BlobResult>> ComputeByStream(Link& link,
                                                        std::span<const ProveItem> items,
                                                        Source source, const CallOptions& options,
                                                        size_t blobs_per_job, const Limit& limit);

}  // namespace fk20::client
