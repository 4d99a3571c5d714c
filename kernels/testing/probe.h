// The arithmetic's every operation, in a form that tests can run on the host or on a GPU.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/curve/accumulator.h"
#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"
#include "kernels/curve/scalar.h"
#include "kernels/field/field.h"

namespace fk20::testing {

template <typename F>
struct FieldProbe {
  static constexpr uint32_t kThreads = 1;

  typename F::Number a, b;  // Any numbers.

  typename F::Number reduce, negate, times2, times3, square, invert, add, subtract, multiply;
  typename F::Number sum_of_products;  // ab + (a - b)(a + b)
  bool equal, canonical;

  FK20_HD void Run() {
    const F x = F::Reduce(a), y = F::Reduce(b);
    reduce = x.ToCanonical();
    negate = (-x).ToCanonical();
    times2 = x.template Times<2>().ToCanonical();
    times3 = x.template Times<3>().ToCanonical();
    square = x.Square().ToCanonical();
    invert = x.Inverse().ToCanonical();
    add = (x + y).ToCanonical();
    subtract = (x - y).ToCanonical();
    multiply = (x * y).ToCanonical();
    sum_of_products = F::SumOfProducts(x, y, x - y, x + y).ToCanonical();
    equal = x == y;
    canonical = F::IsCanonical(a);
  }
};

template <typename Law>
struct CurveProbe {
  static constexpr uint32_t kThreads = Law::kThreads;

  Affine p, q;
  Fr scalar;
  CompressedPoint bytes;

  G1 sum, twice, product;
  G1 accumulated;  // λ(p + q) + p + p
  CompressedPoint compressed;
  Affine decoded;
  PointFault fault;

  FK20_HD void Run() {
    sum = Law::Add(G1::FromAffine(p), G1::FromAffine(q));
    twice = Law::Double(sum, 1);
    product = Multiply<Law>(G1::FromAffine(p), SplitScalar::From(scalar));
    Accumulator accumulator;
    FK20_NO_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i == 2) accumulator.MultiplyByLambda();
      accumulator.Add(i == 1 ? q : p);
    }
    accumulated = accumulator.Sum();
    compressed = Compress(sum.ToAffine());
    fault = Decode<Law>(bytes, decoded);
    for (G1* result : {&sum, &twice, &product, &accumulated}) *result = result->Tight();
    decoded = {decoded.x.Tight(), decoded.y.Tight()};
  }
};

// False if CUDA failed.
template <typename Probe>
bool RunOnGpu(std::span<Probe> probes);

}  // namespace fk20::testing
