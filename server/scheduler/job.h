// Work as the scheduler sees it: items with a key and a cost, and nothing more.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace fk20 {

enum class Priority : uint8_t { kUrgent, kNormal, kBulk };

inline constexpr std::array kPriorities = {Priority::kUrgent, Priority::kNormal, Priority::kBulk};

constexpr size_t Rank(Priority priority) { return static_cast<size_t>(priority); }

constexpr std::string_view Name(Priority priority) {
  return std::array{"urgent", "normal", "bulk"}[Rank(priority)];
}

// Items may share a batch if their keys are equal.
struct BatchKey {
  uint32_t step = 0;
  uint32_t cell_size = 0;
  uint32_t variant = 0;
  size_t most_items = SIZE_MAX;  // In a batch, however little they cost.

  bool operator==(const BatchKey&) const = default;
};

// Whose work it is. No two callers have a connection in common.
struct Sender {
  uint64_t caller = 0;
  uint64_t connection = 0;
};

// The items of one request. They enter the queue together, and may leave it in several batches.
class Job {
 public:
  struct Spec {
    Priority priority = Priority::kNormal;
    BatchKey key;
    absl::Time deadline = absl::InfiniteFuture();
    std::vector<size_t> costs;  // One for each item, and at least one. None is zero.
    Sender sender;
  };

  explicit Job(Spec spec) : spec_(std::move(spec)) {}
  virtual ~Job() = default;

  const Spec& spec() const { return spec_; }

  // Says that some items will never be delivered, and why. It may come more than once, from any
  // thread, and before or beside the delivery of other items. The scheduler holds no lock.
  virtual void Abort(const absl::Status& reason) = 0;

 private:
  const Spec spec_;
};

// The items [begin, end) of a job.
struct Slice {
  std::shared_ptr<Job> job;
  size_t begin = 0;
  size_t end = 0;
  absl::Duration waited;  // In the queue.
};

// Slices of one key and one priority.
using Batch = std::vector<Slice>;

}  // namespace fk20
