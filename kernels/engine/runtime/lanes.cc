#include "kernels/engine/runtime/lanes.h"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"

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
  Require(used <= capacity);
  return memory + start;
}

Status Lanes::Slot::Provide(Footprint need) {
  const Footprint has = workspace.capacity();
  if (need.device <= has.device && need.staging <= has.staging) return {};
  need.Cover(has);
  Empty();
  FK20_ASSIGN_OR_RETURN(std::byte* const device, memory.Allocate<std::byte>(need.device));
  FK20_ASSIGN_OR_RETURN(std::byte* const staging,
                        memory.Allocate<std::byte>(need.staging, Device::Place::kStaging));
  workspace = Workspace(device, staging, need);
  return {};
}

void Lanes::Slot::Empty() {
  workspace = {};
  memory.Clear();
}

// Waits for a lane, and gives it back however its batch ends.
class Lanes::Hold {
 public:
  Hold(Lanes& lanes, Urgency urgency) : lanes_(lanes) {
    std::unique_lock lock(lanes.mutex_);
    lanes.released_.wait(lock, [&] {
      const auto free = std::ranges::find_if(
          lanes.slots_, [&](const Slot& slot) { return slot.urgency == urgency && !slot.busy; });
      slot_ = free == lanes.slots_.end() ? nullptr : &*free;
      return slot_ != nullptr;
    });
    slot_->busy = true;
  }
  Hold(const Hold&) = delete;

  ~Hold() {
    constexpr size_t kMostKept = size_t{16} << 20;  // A few blobs need no more.
    if (lanes_.on_demand_ && slot_->workspace.capacity().device > kMostKept) slot_->Empty();
    const std::lock_guard lock(lanes_.mutex_);
    slot_->busy = false;
    lanes_.released_.notify_all();
  }

  Slot* operator->() const { return slot_; }

 private:
  Lanes& lanes_;
  Slot* slot_ = nullptr;
};

Result<std::unique_ptr<Lanes>> Lanes::Create(Device& device, int normal_lanes,
                                             std::optional<Footprint> footprint) {
  auto lanes = std::make_unique<Lanes>();
  lanes->on_demand_ = !footprint;
  if (device.shape().warp > 1 && normal_lanes > 2) lanes->turns_.emplace(normal_lanes - 1);
  for (int i = 0; i <= normal_lanes; ++i) {
    Slot& slot =
        lanes->slots_.emplace_back(device, i < normal_lanes ? Urgency::kNormal : Urgency::kUrgent);
    FK20_ASSIGN_OR_RETURN(slot.stream, device.NewStream(slot.urgency));
    FK20_RETURN_IF_ERROR(slot.Provide(footprint.value_or(Footprint())));
  }
  return lanes;
}

Status Lanes::Run(Urgency urgency, const Batches& batches) {
  const size_t lanes = urgency == Urgency::kNormal && !on_demand_ ? slots_.size() - 1 : 1;
  std::vector<Status> ends(std::clamp<size_t>(batches.count, 1, lanes));
  std::atomic<size_t> next = 0;
  // These threads spend their time waiting, so they are not the device's.
  ThreadPool(static_cast<int>(ends.size())).ForEach(ends.size(), [&](size_t helper) {
    for (size_t batch; ends[helper].ok() && (batch = next++) < batches.count;) {
      ends[helper] = RunOne(urgency, batches, batch);
    }
  });
  for (const Status& end : ends) FK20_RETURN_IF_ERROR(end);
  const std::lock_guard lock(mutex_);
  return health_;
}

Status Lanes::RunOne(Urgency urgency, const Batches& batches, size_t batch) {
  const Hold slot(*this, urgency);
  if (const std::lock_guard lock(mutex_); !health_.ok()) return health_;
  if (on_demand_) FK20_RETURN_IF_ERROR(slot->Provide(batches.need(batch)));
  Lane lane = {*slot->stream, slot->workspace};
  if (turns_ && urgency == Urgency::kNormal) lane.turns = &*turns_;
  Status status = batches.run(lane, batch);
  const std::lock_guard lock(mutex_);
  health_.Update(std::move(status));
  return health_;
}

size_t Lanes::device_bytes() const {
  size_t total = 0;
  for (const Slot& slot : slots_) total += slot.memory.device_bytes();
  return total;
}

}  // namespace fk20
