#pragma once

#include <atomic>
#include <memory>

namespace fk20 {

// Returns make(), which is computed on first use and kept for good. Each place that calls this has
// a lambda, and so a value, of its own.
//
// A plain static would hold a lock while it is made, which a forked child could never take, and
// would be destroyed at exit under the threads that still use it. Here, threads that race each make
// one, and all but the first throw theirs away.
template <typename Make>
const auto& Lasting(Make make) {
  using T = decltype(make());
  static constinit std::atomic<const T*> kept = nullptr;
  const T* value = kept.load(std::memory_order_acquire);
  if (value != nullptr) return *value;
  auto made = std::make_unique<const T>(make());
  return kept.compare_exchange_strong(value, made.get()) ? *made.release() : *value;
}

}  // namespace fk20
