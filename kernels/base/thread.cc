#include "kernels/base/thread.h"

#include <sched.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "kernels/base/cpu_quota.h"
#include "kernels/base/text.h"

namespace fk20 {

SignalsBlocked::SignalsBlocked() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGSYS}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

std::unique_ptr<Thread> Thread::TryStart(std::function<void()> body) {
  // The default is 128 KiB with musl, and with glibc 8 MiB or more of the address space.
  constexpr size_t kStackBytes = size_t{2} << 20;
  std::unique_ptr<Thread> thread(new Thread(std::move(body)));
  const auto run = [](void* self) -> void* {
    static_cast<Thread*>(self)->body_();
    return nullptr;
  };
  const SignalsBlocked inherited;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return nullptr;
  pthread_attr_setstacksize(&attributes, kStackBytes);
  thread->started_ = pthread_create(&thread->handle_, &attributes, run, thread.get()) == 0;
  pthread_attr_destroy(&attributes);
  return thread->started_ ? std::move(thread) : nullptr;
}

Thread::~Thread() {
  if (started_) pthread_join(handle_, nullptr);
}

int UsableCores() {
  long cores = std::thread::hardware_concurrency();
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof(set), &set) == 0) cores = CPU_COUNT(&set);
  const auto read = [](const std::string& path) {
    return ReadFile(path.c_str(), 16 << 10).value_or("");
  };
  cores = std::min(cores, CpuQuota(read).value_or(cores));
#endif
  return static_cast<int>(std::max(cores, 1L));
}

}  // namespace fk20
