// The arithmetic's every operation, in a form that tests can run on the host or on a GPU.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/curve/accumulator.h"
#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"
#include "kernels/curve/scalar.h"
#include "kernels/curve/team.h"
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

struct StripedProbe {
  static constexpr uint32_t kThreads = kWarpThreads;

  Fp::Number a, b;  // Any numbers.

  // With c = ab and d = -b^2, these are c, 11c times 11d, 36c times 12d, and a^b.
  Fp::Number product, heaviest, largest, power;

  FK20_HD void Run() {
    const StripedFp x(a), y(b);
    StripedFp products[] = {x, -y};
    StripedFp::MultiplyEach(products, {y, y});
    const StripedFp &c = products[0], &d = products[1];
    const auto eleven = [](const StripedFp& z) { return z.Times<4>().Times<3>() - z; };
    product = c.ToNumber();
    heaviest = (eleven(c) * eleven(d)).ToNumber();
    largest = (c.Times<3>().Times<12>() * d.Times<12>()).ToNumber();
    power = x.Power(b).ToNumber();
  }
};

template <typename Law>
struct LawProbe {
  static constexpr uint32_t kThreads = Law::kThreads;

  Affine p, q;
  Fr scalar;

  G1 sum, twice, product;
  CompressedPoint compressed;

  FK20_HD void Run() {
    const auto first = Law::From(G1::FromAffine(p));
    const auto total = Law::Add(first, Law::From(G1::FromAffine(q)));
    sum = Law::ToG1(total).Tight();
    twice = Law::ToG1(Law::Double(total, 1)).Tight();
    product = Law::ToG1(Multiply<Law>(first, SplitScalar::From(scalar))).Tight();
    compressed = Compress(sum.ToAffine());
  }
};

template <typename Law>
struct AccumulatorProbe {
  static constexpr uint32_t kThreads = 1;

  Affine p, q;

  G1 sum;  // λ(q - p) + p - q + p

  FK20_HD void Run() {
    Accumulator<typename Law::F> accumulator(p, /*negated=*/true);
    FK20_NO_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i == 1) accumulator.MultiplyByLambda();
      accumulator.Add(i % 2 == 0 ? q : p, /*negated=*/i == 2);
    }
    sum = Law::ToG1(accumulator.Sum()).Tight();
  }
};

template <typename Law>
struct DecodeProbe {
  static constexpr uint32_t kThreads = Law::kThreads;

  CompressedPoint bytes;

  Affine decoded;
  PointFault fault;

  FK20_HD void Run() {
    fault = Decode<Law>(bytes, decoded);
    decoded = {decoded.x.Tight(), decoded.y.Tight()};
  }
};

// False if CUDA failed.
template <typename Probe>
bool RunOnGpu(std::span<Probe> probes);

}  // namespace fk20::testing
