// The roots of unity, as a tree.
//
// Let w[t] be the primitive 8192nd root of the specification, to the power of t with its 13 bits
// reversed. Then w[2t] and w[2t + 1] = -w[2t] are the square roots of w[t]. So if "node t" of size
// n is the modulus X^n - w[t], it splits into nodes 2t and 2t + 1 of size n/2, whatever n is.
// Element t of an extended blob is the remainder at node t of size 1, and cell j holds the leaves
// under node j.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/base/spec.h"
#include "kernels/field/field.h"

namespace fk20 {

inline constexpr uint32_t kRootCount = 2 * kElementsPerBlob;

// The w[t], and their inverses, in host memory.
std::span<const Fr> Roots();
std::span<const Fr> InverseRoots();

// Copies of the same, where a stage can read them.
struct RootTables {
  const Fr* forward;
  const Fr* inverse;
};

inline RootTables HostRoots() { return {Roots().data(), InverseRoots().data()}; }

// Reverses the bits of an index into `size` things, a power of two.
constexpr uint32_t ReverseBits(uint32_t index, uint32_t size) {
  uint32_t reversed = 0;
  for (; size > 1; size /= 2, index /= 2) reversed = 2 * reversed + index % 2;
  return reversed;
}

}  // namespace fk20
