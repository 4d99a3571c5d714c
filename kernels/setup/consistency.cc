#include "kernels/setup/consistency.h"

#include <vector>

#include "kernels/base/spec.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/ntt/roots.h"

namespace fk20 {
namespace {

Affine Combine(std::span<const blst_p1_affine> points, std::span<const blst_scalar> weights) {
  const blst_p1_affine* const point_list[] = {points.data(), nullptr};
  const uint8_t* const weight_list[] = {weights.data()->b, nullptr};
  std::vector<uint64_t> scratch(blst_p1s_mult_pippenger_scratch_sizeof(points.size()) /
                                sizeof(uint64_t));
  blst_p1 sum;
  blst_p1s_mult_pippenger(&sum, point_list, points.size(), weight_list, kScalarBits,
                          scratch.data());
  return FromBlst(sum);
}

blst_p2_affine Combine(std::span<const blst_p2_affine> points,
                       std::span<const blst_scalar> weights) {
  blst_p2 sum = {};
  for (size_t i = 0; i < points.size(); ++i) {
    blst_p2 term;
    blst_p2_from_affine(&term, &points[i]);
    blst_p2_mult(&term, &term, weights[i].b, kScalarBits);
    blst_p2_add_or_double(&sum, &sum, &term);
  }
  blst_p2_affine result;
  blst_p2_to_affine(&result, &sum);
  return result;
}

// e(a, b) = e(c, d)
bool PairingsAgree(const Affine& a, const blst_p2_affine& b, const Affine& c,
                   const blst_p2_affine& d) {
  const auto loop = [](const Affine& p, const blst_p2_affine& q) {
    blst_fp12 result = *blst_fp12_one();
    const blst_p1_affine point = ToBlst(p);
    if (!p.IsInfinity() && !blst_p2_affine_is_inf(&q)) blst_miller_loop(&result, &q, &point);
    return result;
  };
  const blst_fp12 left = loop(a, b), right = loop(c, d);
  return blst_fp12_finalverify(&left, &right);
}

}  // namespace

Status CheckConsistency(const TrustedSetup& setup, std::span<const blst_p1_affine> lagrange,
                        const Seed& seed) {
  const auto g1 = setup.g1();
  const auto g2 = setup.g2();
  if (!blst_p1_affine_is_equal(&g1[0], blst_p1_affine_generator())) {
    return Invalid("g1_monomial does not start with the generator");
  }
  if (!blst_p2_affine_is_equal(&g2[0], blst_p2_affine_generator())) {
    return Invalid("g2_monomial does not start with the generator");
  }

  // The weights are the powers of a random ρ: the coefficients of ((ρX)^4096 - 1)/(ρX - 1).
  Fr::Number random;
  seed.Fill(0, std::as_writable_bytes(std::span(&random, 1)));
  const Fr rho = Fr::Reduce(random);
  std::vector<blst_scalar> weights;
  Fr power = Fr::One();
  for (size_t i = 0; i < kElementsPerBlob; ++i, power *= rho) weights.push_back(ToBlst(power));

  if (!PairingsAgree(Combine(g1.subspan(1), weights), g2[0],
                     Combine(g1.first(g1.size() - 1), weights), g2[1])) {
    return Invalid(
        "the points of g1_monomial are not successive powers of the secret in g2_monomial");
  }
  if (!PairingsAgree(FromBlst(g1[0]), Combine(g2.subspan(1), weights), FromBlst(g1[1]),
                     Combine(g2.first(g2.size() - 1), weights))) {
    return Invalid("the points of g2_monomial are not successive powers of one secret");
  }
  if (lagrange.empty()) return Status();

  std::vector<blst_scalar> values;  // In the file's order, which is the natural one.
  for (uint32_t i = 0; i < kElementsPerBlob; ++i) {
    const Fr root = Roots()[ReverseBits(i, kElementsPerBlob)];
    values.push_back(ToBlst((power - Fr::One()) * (rho * root - Fr::One()).Inverse()));
  }
  if (Combine(lagrange, values) != Combine(g1, weights)) {
    return Invalid("g1_lagrange is not the Lagrange form of g1_monomial");
  }
  return Status();
}

}  // namespace fk20
