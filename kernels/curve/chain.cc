#include "kernels/curve/chain.h"

#include <algorithm>
#include <array>

#include "kernels/curve/scalar.h"

namespace fk20 {
namespace {

// a + bλ.
struct Eisenstein {
  __int128 a = 0, b = 0;

  Eisenstein Times(Unit unit) const {
    Eisenstein result = *this;
    for (int i = 0; i < unit.exponent; ++i) result = {result.b, result.b - result.a};
    return result;
  }
  int ResidueModulo8() const { return static_cast<int>((a & 7) * 8 + (b & 7)); }
};

struct Digit {
  Eisenstein value;
  ChainStep step;
};

std::array<Digit, 64> DigitsByResidue() {
  std::array<Digit, 64> digits{};
  Eisenstein value;
  for (uint8_t digit = 0; digit < kChainDigits; ++digit) {
    const Eisenstein step = Eisenstein{1, 0}.Times(StepToDigit(digit));
    value = {value.a + step.a, value.b + step.b};
    for (Unit unit; unit.exponent < 6; ++unit.exponent) {
      digits[value.Times(unit).ResidueModulo8()] = {value.Times(unit), {digit, unit, 0}};
    }
  }
  return digits;
}

__int128 ToSigned(const Limbs<4>& half) {
  unsigned __int128 value = 0;
  for (int i = 3; i >= 0; --i) value = value << 32 | half[i];
  return static_cast<__int128>(value);
}

}  // namespace

std::vector<ChainStep> MakeChain(const Fr& constant) {
  static const std::array<Digit, 64> kDigits = DigitsByResidue();
  const SplitScalar split = SplitScalar::From(constant);
  Eisenstein rest = {ToSigned(split.half[0]), ToSigned(split.half[1])};
  std::vector<ChainStep> steps;
  for (uint8_t doublings = 0; (rest.a | rest.b) != 0; ++doublings) {
    if (((rest.a | rest.b) & 1) != 0) {
      const Digit& digit = kDigits[rest.ResidueModulo8()];
      rest = {rest.a - digit.value.a, rest.b - digit.value.b};
      steps.push_back({digit.step.digit, digit.step.unit, doublings});
      doublings = 0;
    }
    rest = {rest.a >> 1, rest.b >> 1};
  }
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace fk20
