// Verifies an engine's own proofs, to catch a device that computes wrongly and reports no error.
// The check ends in a pairing on the host, which wrong arithmetic on the device cannot satisfy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <random>
#include <span>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "kernels/engine.h"

namespace fk20 {

// Adds the outputs that CheckProofs needs.
void RequestEvidence(ProveItem& item);

// Each fails with UNAVAILABLE if a proof is false, or is not about its item. `results` are what the
// engine made of `items`; errors among them are passed over.
absl::Status CheckProofs(Engine& engine, std::span<const ProveItem> items,
                         std::span<const absl::StatusOr<ProveResult>> results, Source source,
                         uint32_t cell_size, Urgency urgency);
absl::Status CheckProofs(Engine& engine, std::span<const OpenItem> items,
                         std::span<const absl::StatusOr<Opening>> results, Urgency urgency);

// Picks items to check, so rarely that checking takes at most a hundredth of the time. Any thread
// may use it.
class Sampler {
 public:
  // One of `count` items at random, if a check is due. No other is due until Done().
  std::optional<size_t> Pick(size_t count, absl::Time now);

  void Done(absl::Time start, absl::Time end);

 private:
  std::mutex mutex_;
  absl::Time due_ = absl::InfinitePast();            // Guarded by mutex_.
  std::minstd_rand random_{std::random_device()()};  // Guarded by mutex_.
};

}  // namespace fk20
