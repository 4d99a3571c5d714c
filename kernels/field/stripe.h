// One number for each of 16 neighbouring threads. On the host one thread plays all of them.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"

namespace fk20 {

// Both halves of a warp must make the same calls. A loop may read other places only of stripes that
// it does not write.
class Stripe {
 public:
  static constexpr int kPlaces = 16;

  // Calls body(i) for every place i, each on its own thread.
  template <typename Body>
  FK20_HD static void ForEachPlace(Body body) {
#ifdef __CUDA_ARCH__
    body(static_cast<int>(threadIdx.x & (kPlaces - 1)));
#else
    for (int i = 0; i < kPlaces; ++i) body(i);
#endif
  }

  // The number at the caller's own place i; and that at any place, modulo 16.
#ifdef __CUDA_ARCH__
  FK20_HD int32_t& own(int /*i*/) { return value_; }
  FK20_HD int32_t own(int /*i*/) const { return value_; }
  FK20_HD int32_t operator[](int place) const { return __shfl_sync(~0U, value_, place, kPlaces); }

 private:
  int32_t value_;
#else
  FK20_HD int32_t& own(int i) { return values_[i]; }
  FK20_HD int32_t own(int i) const { return values_[i]; }
  FK20_HD int32_t operator[](int place) const { return values_[place & (kPlaces - 1)]; }

 private:
  int32_t values_[kPlaces];
#endif
};

// N stripes, put where a thread can read four places at once: on a GPU, in shared memory. A board
// there may wipe the last one.
template <int N>
class Board {
 public:
  struct alignas(16) Quarter {
    int32_t at[4];
  };

  // number(n, i) is stripe n's at place i.
  template <typename Number>
  FK20_HD explicit Board(Number number) {
#ifdef __CUDA_ARCH__
    __shared__ Quarter boards[kBlockThreads / Stripe::kPlaces][N][4];
    quarters_ = boards[threadIdx.x / Stripe::kPlaces];
    __syncwarp();
#endif
    FK20_UNROLL
    for (int n = 0; n < N; ++n) {
      Stripe::ForEachPlace([&](int i) { quarters_[n][i / 4].at[i % 4] = number(n, i); });
    }
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
  }

  // Places 4q to 4q + 3, modulo 16.
  FK20_HD Quarter quarter(int n, int q) const { return quarters_[n][q & 3]; }

 private:
#ifdef __CUDA_ARCH__
  Quarter (*quarters_)[4];
#else
  Quarter quarters_[N][4];
#endif
};

}  // namespace fk20
