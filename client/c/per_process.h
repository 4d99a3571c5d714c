#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <atomic>
#include <memory>

namespace fk20::library {

// A T that lasts as long as the process. A forked child has none of its parent's threads, and any
// lock may have been held at the fork, so the child leaves that T alone and gets a new one.
template <typename T>
class PerProcess {
 public:
  T& operator*() {
    const pid_t process = getpid();
    Owned* owned = owned_;
    if (owned != nullptr && owned->process == process) return owned->value;
    std::unique_ptr<Owned> made(new Owned{process, {}});
    return owned_.compare_exchange_strong(owned, made.get()) ? made.release()->value : owned->value;
  }

  // Null if this process has not asked for one.
  T* get() {
    Owned* const owned = owned_;
    return owned != nullptr && owned->process == getpid() ? &owned->value : nullptr;
  }

 private:
  struct Owned {
    pid_t process;
    T value;
  };

  std::atomic<Owned*> owned_ = nullptr;
};

}  // namespace fk20::library
