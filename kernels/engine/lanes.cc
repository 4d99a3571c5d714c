#include "kernels/engine/lanes.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/log/absl_check.h"
#include "kernels/status_macros.h"

namespace fk20 {

void Footprint::Cover(const Footprint& other) {
  device = std::max(device, other.device);
  staging = std::max(staging, other.staging);
}

void* Workspace::Cut(std::byte* memory, size_t& used, size_t capacity, size_t bytes) {
  constexpr size_t kAlignment = 256;
  const size_t start = used;
  used += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (memory == nullptr) return nullptr;
  ABSL_CHECK_LE(used, capacity);
  return memory + start;
}

absl::StatusOr<std::unique_ptr<Lanes>> Lanes::Create(Device& device, int normal_lanes,
                                                     Footprint footprint) {
  auto lanes = std::make_unique<Lanes>();
  for (int i = 0; i <= normal_lanes; ++i) {
    const Urgency urgency = i < normal_lanes ? Urgency::kNormal : Urgency::kUrgent;
    FK20_ASSIGN_OR_RETURN(std::unique_ptr<Stream> stream, device.NewStream(urgency));
    FK20_ASSIGN_OR_RETURN(std::byte* const memory, device.Allocate<std::byte>(footprint.device));
    FK20_ASSIGN_OR_RETURN(std::byte* const staging,
                          device.Allocate<std::byte>(footprint.staging, Device::Place::kStaging));
    lanes->slots_.push_back({std::move(stream), Workspace(memory, staging, footprint), urgency});
  }
  return lanes;
}

absl::Status Lanes::Run(size_t batches, Urgency urgency,
                        absl::FunctionRef<absl::Status(Lane&, size_t)> body) {
  size_t next = 0;  // Guarded by mutex_.
  const auto work = [&] {
    std::unique_lock lock(mutex_);
    while (next < batches && health_.ok()) {
      const auto slot = std::ranges::find_if(
          slots_, [&](const Slot& other) { return other.urgency == urgency && !other.busy; });
      if (slot == slots_.end()) {
        released_.wait(lock);
        continue;
      }
      slot->busy = true;
      const size_t batch = next++;
      lock.unlock();
      Lane lane = {*slot->stream, slot->workspace};
      const absl::Status status = body(lane, batch);
      lock.lock();
      health_.Update(status);
      slot->busy = false;
      released_.notify_all();
    }
  };
  {
    // These threads spend their time waiting, so they are not the pool's.
    std::vector<std::jthread> helpers;
    const size_t lanes = urgency == Urgency::kNormal ? slots_.size() - 1 : 1;
    for (size_t i = 1; i < std::min(batches, lanes); ++i) helpers.emplace_back(work);
    work();
  }
  const std::lock_guard lock(mutex_);
  return health_;
}

}  // namespace fk20
