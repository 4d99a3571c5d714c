// Where batches run: streams, each with memory of its own.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "kernels/base/function_ref.h"
#include "kernels/base/status.h"
#include "kernels/base/terms.h"
#include "kernels/device/arena.h"
#include "kernels/engine/runtime/turnstile.h"

namespace fk20 {

// An array on the device, and its twin in staging memory. A small one is only there: the device
// reaches it sooner than a copy could start.
template <typename T>
struct Mirror {
  T* host;
  T* device;

  const T* Upload(Stream& stream, size_t count) const {
    if (device != host) stream.Upload(device, host, count * sizeof(T));
    return device;
  }
  void Download(Stream& stream, size_t count) const {
    if (device != host) stream.Download(host, device, count * sizeof(T));
  }
};

struct Footprint {
  size_t device = 0, staging = 0;  // Bytes.

  void Cover(const Footprint& other);
};

// Cuts a batch's buffers from a lane's memory. One that has no memory hands out null pointers, and
// measures how much would be needed.
class Workspace {
 public:
  Workspace() = default;
  Workspace(std::byte* device, std::byte* staging, Footprint capacity)
      : device_(device), staging_(staging), capacity_(capacity) {}

  template <typename T>
  T* Take(size_t count) {
    return static_cast<T*>(Cut(device_, used_.device, capacity_.device, count * sizeof(T)));
  }
  template <typename T>
  Mirror<T> TakeMirror(size_t count) {
    auto* host =
        static_cast<T*>(Cut(staging_, used_.staging, capacity_.staging, count * sizeof(T)));
    T* device = Take<T>(count);  // In any case, so that fewer items never need more room.
    return {host, count * sizeof(T) <= kSmallBytes ? host : device};
  }

  Footprint used() const { return used_; }
  Footprint capacity() const { return capacity_; }

 private:
  static constexpr size_t kSmallBytes = 256 << 10;  // A lone blob's input.

  static void* Cut(std::byte* memory, size_t& used, size_t capacity, size_t bytes);

  std::byte *device_ = nullptr, *staging_ = nullptr;
  Footprint capacity_, used_;
};

// One batch's hold on a stream and its memory.
struct Lane {
  Stream& stream;
  Workspace workspace;
  // If it is set, work that fills the GPU holds a turn. The narrow kernels that end one batch wait
  // behind the wide ones of others, so batches that run together end together, and then the host
  // works on them all. One lane is kept back, to fill that gap.
  Turnstile* turns = nullptr;
};

// Several lanes for normal work, so that one batch's copies and narrow kernels overlap another's
// wide ones, and one for urgent work. Any thread may use them.
class Lanes {
 public:
  // A call's batches, and for each the memory that it needs, and its work.
  struct Batches {
    size_t count;
    FunctionRef<Footprint(size_t)> need;
    FunctionRef<Status(Lane&, size_t)> run;
  };

  // Each lane gets `footprint` now. With none, a lane takes memory when a batch needs it, and a
  // call keeps to its own thread.
  static Result<std::unique_ptr<Lanes>> Create(Device& device, int normal_lanes,
                                               std::optional<Footprint> footprint);

  // Runs the batches on as many lanes as there are, and waits. One fails only if the device has;
  // from then on every call does, even an empty one. A lack of memory fails this call alone.
  Status Run(Urgency urgency, const Batches& batches);

  size_t device_bytes() const;  // Only while none is running.

 private:
  struct Slot {
    Slot(Device& device, Urgency urgency) : memory(device), urgency(urgency) {}
    Status Provide(Footprint need);
    void Empty();

    Arena memory;
    std::unique_ptr<Stream> stream;
    Workspace workspace;
    Urgency urgency;
    bool busy = false;  // Guarded by mutex_.
  };
  class Hold;

  Status RunOne(Urgency urgency, const Batches& batches, size_t batch);

  bool on_demand_ = false;
  std::optional<Turnstile> turns_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::deque<Slot> slots_;
  Status health_;  // Guarded by mutex_.
};

}  // namespace fk20
