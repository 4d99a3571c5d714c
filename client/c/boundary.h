// Where C meets C++: return codes, and each thread's last error.
#pragma once

#include <pthread.h>

#include "client/c/fk20.h"
#include "kernels/base/function_ref.h"
#include "kernels/base/status.h"

namespace fk20::library {

// While it lives, a request to cancel this thread waits: c-kzg has no point of cancellation either.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  Uncancellable(const Uncancellable&) = delete;
  ~Uncancellable() { pthread_setcancelstate(before_, &before_); }

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

// Runs the body of an exported function. No exception leaves it.
C_KZG_RET Guard(FunctionRef<Status()> body) noexcept;

// Records a refusal, and allocates nothing.
C_KZG_RET FailWith(const Refusal& refusal) noexcept;

const char* LastError();
Fk20Refusal LastRefusal();

}  // namespace fk20::library
