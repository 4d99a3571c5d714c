#include "kernels/ntt/roots.h"

#include <vector>

#include "kernels/base/lasting.h"

namespace fk20 {
namespace {

// 7^((r - 1)/8192).
constexpr Fr kPrimitiveRoot =
    Fr::FromHex("485d512737b1da3d2ccddea2972e89ed146b58bc434906ac6fdd00bfc78c8967");

std::vector<Fr> BitReversedPowers(const Fr& root) {
  std::vector<Fr> powers(kRootCount);
  Fr power = Fr::One();
  for (uint32_t i = 0; i < kRootCount; ++i, power *= root) {
    powers[ReverseBits(i, kRootCount)] = power;
  }
  return powers;
}

}  // namespace

std::span<const Fr> Roots() {
  return Lasting([] { return BitReversedPowers(kPrimitiveRoot); });
}

std::span<const Fr> InverseRoots() {
  return Lasting([] { return BitReversedPowers(kPrimitiveRoot.Inverse()); });
}

}  // namespace fk20
