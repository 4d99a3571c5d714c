#include "client/c/table_growth.h"

namespace fk20::library {

void TableGrowth::Count(size_t blobs, bool can_wait, Clock::time_point now) {
  {
    const std::lock_guard lock(mutex_);
    if (now - std::exchange(latest_, now) > kLongestPause) blobs_ = 0;
    blobs_ += blobs;
    if (building_ || blobs_ < kSteadyUse) return;
    builder_ = may_start_thread_ ? Thread::TryStart([this] { Build(); }) : nullptr;
    building_ = builder_ != nullptr || can_wait;
    if (builder_ != nullptr || !can_wait) return;
  }
  Build();
}

void TableGrowth::Build() {
  build_();
  const std::lock_guard lock(mutex_);
  building_ = false;
  blobs_ = 0;
}

}  // namespace fk20::library
