#include "kernels/ntt/roots.h"

#include <vector>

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
  static const auto& roots = *new std::vector(BitReversedPowers(kPrimitiveRoot));
  return roots;
}

std::span<const Fr> InverseRoots() {
  static const auto& roots = *new std::vector(BitReversedPowers(kPrimitiveRoot.Inverse()));
  return roots;
}

}  // namespace fk20
