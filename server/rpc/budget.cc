#include "server/rpc/budget.h"

#include <array>
#include <utility>

#include "absl/strings/str_format.h"

namespace fk20 {

Budget::Budget(size_t limit, std::string refusal, std::string flag)
    : limit_(limit), refusal_(std::move(refusal)), flag_(std::move(flag)) {}

absl::StatusOr<Budget::Lease> Budget::Acquire(Sender sender, size_t amount, Priority priority) {
  const size_t share = limit_ - std::array{size_t{0}, limit_ / 8, limit_ / 4}[Rank(priority)];
  if (amount > share) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the request needs %d bytes, and %s work may hold at most %d (%s); split it", amount,
        Name(priority), share, flag_));
  }
  const std::lock_guard lock(mutex_);
  if (holdings_.total() + amount > share &&
      !holdings_.UsageOf(sender).FitsReserve(amount, priority, limit_)) {
    return absl::ResourceExhaustedError(absl::StrFormat("%s (%s)", refusal_, flag_));
  }
  holdings_.Add(sender, amount);
  return Lease(this, {sender, amount});
}

size_t Budget::used() const {
  const std::lock_guard lock(mutex_);
  return holdings_.total();
}

void Budget::GiveBack::operator()(Budget* budget) const {
  const std::lock_guard lock(budget->mutex_);
  budget->holdings_.Remove(sender, amount);
}

}  // namespace fk20
