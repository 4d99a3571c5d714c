// Threads that are fit for someone else's process.
#pragma once

#include <pthread.h>
#include <signal.h>

#include <functional>
#include <memory>

namespace fk20 {

// While it lives, this thread takes no signal but those of its own faults. Nor will any thread
// that it starts, for good.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_;
};

// It takes none of the process's signals. The destructor waits for its end.
class Thread {
 public:
  // Null if the system will not start one. `body` must not throw.
  static std::unique_ptr<Thread> TryStart(std::function<void()> body);
  ~Thread();

 private:
  explicit Thread(std::function<void()> body) : body_(std::move(body)) {}

  const std::function<void()> body_;
  pthread_t handle_ = {};
  bool started_ = false;
};

// The cores that this process may use.
int UsableCores();

}  // namespace fk20
