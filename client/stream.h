// Prove and Recover over the Stream RPC, surviving the loss of a stream.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/channel.h"
#include "client/client.h"

namespace fk20::client {

// Sends the items in jobs of at most `blobs_per_job`. When a stream breaks or a job is shed, a new
// stream takes the items that have no answer yet. Gives up at the deadline, or after the channel's
// `max_attempts` streams in a row have answered nothing.
absl::StatusOr<std::vector<BlobResult>> ComputeByStream(const Channel& channel,
                                                        std::span<const ProveItem> items,
                                                        Source source, const CallOptions& options,
                                                        size_t blobs_per_job, absl::Time deadline);

}  // namespace fk20::client
