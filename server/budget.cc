#include "server/budget.h"

#include <array>
#include <utility>

namespace fk20 {

Budget::Budget(size_t limit, std::string refusal) : limit_(limit), refusal_(std::move(refusal)) {}

absl::StatusOr<Budget::Lease> Budget::Acquire(size_t amount, Priority priority) {
  const size_t share = limit_ - std::array{size_t{0}, limit_ / 8, limit_ / 4}[Rank(priority)];
  size_t used = used_;
  do {
    if (used + amount > share) return absl::ResourceExhaustedError(refusal_);
  } while (!used_.compare_exchange_weak(used, used + amount));
  return Lease(this, {amount});
}

}  // namespace fk20
