#include "kernels/curve/miller.h"

namespace fk20 {

// blst's line (a, b, c) has the value a - 2bx w^2 + 2cy w^3, where c is not zero. The final power
// takes every factor from Fp2 to 1, so the line may be divided by 2cy.
Lines LinesOf(const blst_p2_affine& q) {
  Lines lines = {};
  if (blst_p2_affine_is_inf(&q)) return lines;
  std::array<blst_fp6, lines.size()> plain;
  blst_precompute_lines(plain.data(), &q);
  for (size_t n = 0; n < lines.size(); ++n) {
    auto& [a, b, c] = plain[n].fp2;
    blst_fp2_inverse(&c, &c);
    blst_fp2_mul(&a, &a, &c);
    blst_fp2_mul(&b, &b, &c);
    const auto parts = std::bit_cast<Line>(std::array{a, b});
    lines[n] = {parts[0].Half(), parts[1].Half(), -parts[2], -parts[3]};
  }
  return lines;
}

Pairing::Pairing(const G1& p, const Lines& of_q) : lines(of_q) {
  const Fp inverse = p.y.Inverse(), for_a = p.z * inverse, for_b = p.x * inverse;
  scales = {for_a, for_a, for_b, for_b};
}

blst_fp12 JointMillerLoop(const Pairing& first, const Pairing& second) {
  blst_fp12 f = *blst_fp12_one();
  const auto multiply = [&](size_t n) {
    for (const Pairing* each : {&first, &second}) {
      std::array<Fp, 6> value = {{{}, {}, {}, {}, Fp::One(), Fp::Zero()}};
      for (size_t i = 0; i < Line().size(); ++i) value[i] = each->lines[n][i] * each->scales[i];
      const auto sparse = std::bit_cast<blst_fp6>(value);
      blst_fp12_mul_by_xy00z0(&f, &f, &sparse);
    }
  };
  WalkMillerLoop([&] { blst_fp12_sqr(&f, &f); }, multiply);
  return f;
}

}  // namespace fk20
