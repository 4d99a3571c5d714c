#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/field.h"
#include "kernels/ntt/roots.h"

namespace fk20 {

// Scalars that are worked on together: on a GPU by a block of threads, in shared memory, and on the
// host by one thread. All of a block's threads make the same calls.
class Tile {
 public:
  static constexpr uint32_t kSize = 512;
  static constexpr uint32_t kThreads = kSize / 2;

  FK20_HD explicit Tile(Fr (&storage)[kSize]) : values_(storage) {}

  FK20_HD Fr& operator[](uint32_t i) const { return values_[i]; }

  // Calls body(i) for i < count, in any order, and waits for all the calls.
  template <typename Body>
  FK20_HD void ForEach(uint32_t count, Body body) const {
#ifdef __CUDA_ARCH__
    FK20_NO_UNROLL
    for (uint32_t i = threadIdx.x; i < count; i += kThreads) body(i);
    __syncthreads();
#else
    for (uint32_t i = 0; i < count; ++i) body(i);
#endif
  }

  // The same, for body(i, value i times `factor`). What the tile holds is then spent.
  template <typename Body>
  FK20_HD void ForEachScaled(uint32_t count, const Fr& factor, Body body) const {
    ForEach(count, [&](uint32_t i) { body(i, values_[i] * factor); });
  }

  // The tile holds polynomials of `size` coefficients each. Replaces number n by its values at the
  // leaves under node(n). See roots.h.
  template <typename Node>
  FK20_HD void Evaluate(const RootTables& roots, uint32_t size, Node node) const {
    for (uint32_t half = size / 2; half >= 1; half /= 2) {
      Butterflies(size, half, node, [&](Fr& low, Fr& high, uint32_t root) {
        const Fr a = low, b = high * roots.forward[root];
        low = a + b;
        high = a - b;
      });
    }
  }

  // The inverse of Evaluate, times `size`.
  template <typename Node>
  FK20_HD void Interpolate(const RootTables& roots, uint32_t size, Node node) const {
    for (uint32_t half = 1; half < size; half *= 2) {
      Butterflies(size, half, node, [&](Fr& low, Fr& high, uint32_t root) {
        const Fr a = low, b = high;
        low = a + b;
        high = (a - b) * roots.inverse[root];
      });
    }
  }

 protected:
  // The root of the butterfly on places `low` and `low + half`.
  template <typename Node>
  FK20_HD static uint32_t RootOf(uint32_t low, uint32_t size, uint32_t half, Node node) {
    return (node(low >> Log2(size)) * size + (low & (size - 1))) >> Log2(half);
  }

 private:
  // One level of the tree: the splits of the nodes of size 2 * half.
  template <typename Node, typename Butterfly>
  FK20_HD void Butterflies(uint32_t size, uint32_t half, Node node, Butterfly butterfly) const {
    ForEach(kSize / 2, [&](uint32_t i) {
      const uint32_t low = i + (i & ~(half - 1));
      butterfly(values_[low], values_[low + half], RootOf(low, size, half, node));
    });
  }

  FK20_HD static int Log2(uint32_t power_of_two) {
#ifdef __CUDA_ARCH__
    return 31 - __clz(power_of_two);
#else
    return __builtin_ctz(power_of_two);
#endif
  }

  Fr* values_;
};

}  // namespace fk20
