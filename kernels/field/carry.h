// 32-bit arithmetic with a carry flag: PTX on the device, and a plain twin on the host, so that
// everything built on it can be tested without a GPU.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"

namespace fk20 {

// One chain of additions, or of subtractions, from the lowest limb up. The device has a single
// flag, so chains must not interleave.
class CarryChain {
 public:
  FK20_HD uint32_t Add(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    if (Continue()) {
      asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else {
      asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    }
    return a;
#else
    return Keep(uint64_t{a} + b + flag_);
#endif
  }

  // The same if `condition` holds, and otherwise a. It must be the same for a whole chain.
  FK20_HD uint32_t AddIf(bool condition, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    if (Continue()) {
      asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p addc.cc.u32 %0, %0, %1; }"
                   : "+r"(a)
                   : "r"(b), "r"(uint32_t{condition}));
    } else {
      asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p add.cc.u32 %0, %0, %1; }"
                   : "+r"(a)
                   : "r"(b), "r"(uint32_t{condition}));
    }
    return a;
#else
    return condition ? Add(a, b) : a;
#endif
  }

  FK20_HD uint32_t Subtract(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    if (Continue()) {
      asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else {
      asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    }
    return a;
#else
    return Keep(uint64_t{a} - b - flag_);
#endif
  }

  FK20_HD uint32_t SubtractIf(bool condition, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    if (Continue()) {
      asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p subc.cc.u32 %0, %0, %1; }"
                   : "+r"(a)
                   : "r"(b), "r"(uint32_t{condition}));
    } else {
      asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p sub.cc.u32 %0, %0, %1; }"
                   : "+r"(a)
                   : "r"(b), "r"(uint32_t{condition}));
    }
    return a;
#else
    return condition ? Subtract(a, b) : a;
#endif
  }

  // (high, low) += a * b. ptxas fuses the pair into one wide multiply-add.
  FK20_HD void MultiplyAdd(uint32_t& low, uint32_t& high, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    if (Continue()) {
      asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+&r"(low), "+r"(high)
                   : "r"(a), "r"(b));
    } else {
      asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+&r"(low), "+r"(high)
                   : "r"(a), "r"(b));
    }
#else
    const uint64_t product = uint64_t{a} * b;
    low = Add(low, static_cast<uint32_t>(product));
    high = Add(high, static_cast<uint32_t>(product >> 32));
#endif
  }

  // Ends a chain of subtractions: whether the result was negative.
  FK20_HD bool Borrowed() { return Subtract(0, 0) != 0; }

 private:
#ifdef __CUDA_ARCH__
  // Whether there is a carry to take in. Unrolling makes this a constant.
  __device__ __forceinline__ bool Continue() {
    const bool started = flag_ != 0;
    flag_ = 1;
    return started;
  }
#else
  uint32_t Keep(uint64_t sum) {
    flag_ = (sum >> 32) & 1;
    return static_cast<uint32_t>(sum);
  }
#endif

  uint32_t flag_ = 0;
};

}  // namespace fk20
