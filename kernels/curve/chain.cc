#include "kernels/curve/chain.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/base/lasting.h"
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
  Eisenstein operator+(const Eisenstein& other) const { return {a + other.a, b + other.b}; }
  Eisenstein operator-(const Eisenstein& other) const { return {a - other.a, b - other.b}; }
  Eisenstein operator<<(int bits) const { return {a << bits, b << bits}; }
  Eisenstein operator>>(int bits) const { return {a >> bits, b >> bits}; }
  bool IsZero() const { return (a | b) == 0; }
  int ResidueModulo8() const { return static_cast<int>((a & 7) * 8 + (b & 7)); }
};

// The points of a walk, times the units.
class Digits {
 public:
  struct Digit {
    Eisenstein value;
    Window window;
  };

  Digits(int count, Unit (*step_to)(int)) {
    Eisenstein value;
    for (uint8_t digit = 0; std::cmp_less(digit, count); ++digit) {
      value = value + Eisenstein{1, 0}.Times(step_to(digit));
      for (Unit unit; unit.exponent < 6; ++unit.exponent) {
        values_[digit][unit.exponent] = value.Times(unit);
        by_residue_[value.Times(unit).ResidueModulo8()] = {value.Times(unit), {false, digit, unit}};
      }
    }
  }

  const Digit& CongruentTo(const Eisenstein& x) const { return by_residue_[x.ResidueModulo8()]; }
  const Eisenstein& ValueOf(ChainStep step) const {
    return values_[step.digit][step.unit.exponent];
  }

 private:
  std::array<Digit, 64> by_residue_;
  Eisenstein values_[kWindowDigits][6];
};

const Digits& ChainDigits() {
  return Lasting([] { return Digits(kChainDigits, StepToDigit); });
}

__int128 ToSigned(const Limbs<4>& half) {
  unsigned __int128 value = 0;
  for (int i = 3; i >= 0; --i) value = value << 32 | half[i];
  return static_cast<__int128>(value);
}

}  // namespace

std::vector<ChainStep> MakeChain(const Fr& constant) {
  const SplitScalar split = SplitScalar::From(constant);
  Eisenstein rest = {ToSigned(split.half[0]), ToSigned(split.half[1])};
  std::vector<ChainStep> steps;
  for (uint8_t doublings = 0; !rest.IsZero(); ++doublings) {
    if (((rest.a | rest.b) & 1) != 0) {
      const auto& [value, window] = ChainDigits().CongruentTo(rest);
      rest = rest - value;
      steps.push_back({window.digit, window.unit, doublings});
      doublings = 0;
    }
    rest = rest >> 1;
  }
  std::ranges::reverse(steps);
  return steps;
}

std::vector<Window> ToWindows(std::span<const ChainStep> chain) {
  const Digits& digits = Lasting([] { return Digits(kWindowDigits, StepToWindowDigit); });
  Eisenstein rest;
  for (const ChainStep step : chain) rest = (rest + ChainDigits().ValueOf(step)) << step.doublings;
  std::vector<Window> windows;
  windows.reserve(kHalfBits / kWindowDoublings + 1);
  while (!rest.IsZero()) {
    const auto& [value, window] = digits.CongruentTo(rest);
    windows.push_back(window);
    rest = (rest - value) >> kWindowDoublings;
  }
  return windows;
}

}  // namespace fk20
