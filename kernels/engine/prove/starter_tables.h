// What a CPU proves with until its real tables are worth building.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/engine/prove/residents.h"

namespace fk20 {

// For commitments: an MSM on the setup's own points. Its arguments must outlive it.
HostCommitter CommitByBuckets(const TrustedSetup& setup, const CpuCode& code, ThreadPool& pool);

// For cell proofs: the smallest tables. Any thread may use it.
class StarterTables {
 public:
  // Builds them if need be. Null once they are retired.
  Result<std::shared_ptr<const Residents>> Get(Device& device, ThreadPool& pool,
                                               std::span<const uint32_t> cell_sizes,
                                               const TrustedSetup& setup);
  // They are freed when their last user has done.
  void Retire();
  // For a forked child, in which `parent` is never used or destroyed.
  void Inherit(const StarterTables& parent);

  size_t bytes() const { return bytes_; }

 private:
  std::mutex mutex_;
  bool retired_ = false;                     // Guarded by mutex_.
  std::shared_ptr<const Residents> tables_;  // Guarded by mutex_.
  // For those who cannot take the lock.
  std::atomic<const Residents*> finished_ = nullptr;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace fk20
