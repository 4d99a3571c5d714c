#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "kernels/field/field.h"

namespace fk20::testing {

// Seeded, so that a failure repeats.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  std::mt19937& engine() { return engine_; }
  uint32_t Below(uint32_t bound) { return engine_() % bound; }

  template <typename F = Fr>
  typename F::Number Number() {
    typename F::Number number;
    for (uint32_t& limb : number.limb) limb = engine_();
    return number;
  }

  Fr Scalar() { return Fr::Reduce(Number()); }

  std::vector<Fr> Scalars(size_t count) {
    std::vector<Fr> scalars(count);
    for (Fr& scalar : scalars) scalar = Scalar();
    return scalars;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace fk20::testing
