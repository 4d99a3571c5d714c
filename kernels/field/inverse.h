// Modular inversion by division steps: Bernstein and Yang, "Fast constant-time gcd computation and
// modular inversion", sections 8 to 11. It costs a tenth of Fermat's exponentiation, and little of
// that falls on the multiplier.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/limbs.h"
#include "kernels/field/montgomery.h"

namespace fk20 {

template <typename Prime>
class DivisionSteps {
 public:
  using Number = Limbs<Prime::kLimbs>;

  // R^2/x, which is the inverse in Montgomery form. Zero gives zero.
  //
  // Throughout, dx = fR^2 and ex = gR^2 modulo m. The steps take (f, g) from (m, x) to (±1, 0).
  FK20_OUTLINE static Number Invert(const Number x) {
    constexpr Number kRSquared = Montgomery<Prime>::kRSquared;
    Signed f = Modulus(), g = Unpack(x), d{}, e = Unpack(kRSquared);
    int32_t twice_delta = 1;
    while (!IsZero(g)) {
      const Matrix t = Steps(twice_delta, f.digit[0], g.digit[0]);
      Apply(t, f, g, 0, 0);
      const int32_t d_moduli = ModuliToAdd(t.u, t.v, d, e), e_moduli = ModuliToAdd(t.q, t.r, d, e);
      Apply(t, d, e, d_moduli, e_moduli);
    }
    d = Combine(1, d, IsNegative(d));
    d = Combine(IsNegative(f) ? -1 : 1, d, false);
    return Pack(Combine(1, d, IsNegative(d)));
  }

 private:
  static constexpr int kBits = 30;
  static constexpr int32_t kMask = (1 << kBits) - 1;
  static constexpr int kDigits = 32 * Prime::kLimbs / kBits + 1;

  // Base 2^30, so that sums of products fit 64 bits. Only the top digit is signed.
  struct Signed {
    int32_t digit[kDigits];
  };

  // 2^30 (f', g') = (uf + vg, qf + rg).
  struct Matrix {
    int32_t u, v, q, r;
  };

  // Thirty steps depend on the lowest digits alone. They have no branches, so a warp stays
  // together.
  FK20_HD static Matrix Steps(int32_t& twice_delta, uint32_t f, uint32_t g) {
    Matrix t = {1, 0, 0, 1};
    FK20_UNROLL
    for (int i = 0; i < kBits; ++i) {
      const bool odd = (g & 1) != 0;
      const bool swap = odd && twice_delta > 0;
      const int32_t sign = swap ? -1 : odd;
      const uint32_t next_g = (g + sign * f) >> 1;
      t = {2 * (swap ? t.q : t.u), 2 * (swap ? t.r : t.v), t.q + sign * t.u, t.r + sign * t.v};
      f = swap ? g : f;
      g = next_g;
      twice_delta = 2 + (swap ? -twice_delta : twice_delta);
    }
    return t;
  }

  // The multiple of m that makes ad + be divisible by 2^30, and keeps the quotient in (-2m, m).
  FK20_HD static int32_t ModuliToAdd(int32_t a, int32_t b, const Signed& d, const Signed& e) {
    const int32_t count = (IsNegative(d) ? a : 0) + (IsNegative(e) ? b : 0);
    const auto low = static_cast<uint32_t>(int64_t{a} * d.digit[0] + int64_t{b} * e.digit[0]);
    return count - static_cast<int32_t>((low * Montgomery<Prime>::kModulusInverse + count) & kMask);
  }

  // (x, y) = (t(x, y) + (x_moduli, y_moduli) m) / 2^30. The division is exact.
  FK20_HD static void Apply(const Matrix& t, Signed& x, Signed& y, int32_t x_moduli,
                            int32_t y_moduli) {
    const Signed m = Modulus();
    int64_t x_sum = 0, y_sum = 0;
    FK20_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      const int64_t xi = x.digit[i], yi = y.digit[i], mi = m.digit[i];
      x_sum += t.u * xi + t.v * yi + x_moduli * mi;
      y_sum += t.q * xi + t.r * yi + y_moduli * mi;
      if (i > 0) {
        x.digit[i - 1] = static_cast<int32_t>(x_sum) & kMask;
        y.digit[i - 1] = static_cast<int32_t>(y_sum) & kMask;
      }
      x_sum >>= kBits;
      y_sum >>= kBits;
    }
    x.digit[kDigits - 1] = static_cast<int32_t>(x_sum);
    y.digit[kDigits - 1] = static_cast<int32_t>(y_sum);
  }

  // sign * x, plus m if asked.
  FK20_HD static Signed Combine(int32_t sign, Signed x, bool add_modulus) {
    const Signed m = Modulus();
    int32_t sum = 0;
    FK20_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      sum += sign * x.digit[i] + (add_modulus ? m.digit[i] : 0);
      x.digit[i] = i + 1 < kDigits ? sum & kMask : sum;
      sum >>= kBits;
    }
    return x;
  }

  FK20_HD static bool IsNegative(const Signed& x) { return x.digit[kDigits - 1] < 0; }

  FK20_HD static bool IsZero(const Signed& x) {
    int32_t bits = 0;
    FK20_UNROLL
    for (const int32_t digit : x.digit) bits |= digit;
    return bits == 0;
  }

  FK20_HD static Signed Modulus() { return Unpack(Montgomery<Prime>::Modulus()); }

  FK20_HD static Signed Unpack(const Number& x) {
    Signed result;
    FK20_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      const int limb = i * kBits / 32;
      const uint64_t above = limb + 1 < Prime::kLimbs ? x[limb + 1] : 0;
      result.digit[i] = static_cast<int32_t>((above << 32 | x[limb]) >> (i * kBits % 32)) & kMask;
    }
    return result;
  }

  FK20_HD static Number Pack(const Signed& x) {
    Number result;
    FK20_UNROLL
    for (int i = 0; i < Prime::kLimbs; ++i) {
      const int digit = i * 32 / kBits;
      const int64_t pair = int64_t{x.digit[digit + 1]} << kBits | x.digit[digit];
      result[i] = static_cast<uint32_t>(pair >> (i * 32 % kBits));
    }
    return result;
  }
};

}  // namespace fk20
