// Uses the service's speed without trusting its answers.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "client/client.h"

namespace fk20::client {

// Prove and Recover go to `service`, and `local` checks every byte of the results, which costs a
// fraction of computing cell proofs. A reply that passes has the origin kServiceVerified; one that
// does not becomes DATA_LOSS, which WithFallback treats as an outage. Checking an opening or a
// verdict would cost as much as computing it, so those calls go straight to `local`.
Client WithVerification(Client service, Client local);

// OK if `results` are right for `items`, and DATA_LOSS naming a blob if they are not. They must
// have the lengths that `options` calls for, and include the commitment if they include a proof.
absl::Status CheckResults(const Client& local, std::span<const ProveItem> items, Source source,
                          const CallOptions& options, std::span<const BlobResult> results);

}  // namespace fk20::client
