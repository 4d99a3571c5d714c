#include "kernels/curve/chain.h"

#include <algorithm>
#include <array>
#include <optional>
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
  bool IsEven() const { return ((a | b) & 1) == 0; }
  int ResidueModulo8() const { return static_cast<int>((a & 7) * 8 + (b & 7)); }

  // These never form a + b or 2a, which may not fit.
  Eisenstein TimesTheta() const { return {a - b - b, a - b + a}; }
  std::optional<Eisenstein> OverTheta() const {
    const auto left_over = static_cast<int>(a % 3 + b % 3);
    if (left_over % 3 != 0) return std::nullopt;
    const __int128 third = a / 3 + b / 3 + left_over / 3;
    return Eisenstein{b - third, third - a};
  }
};

struct Digit {
  Eisenstein value;
  uint8_t place;
  Unit unit;
};

// The points of a walk, each times the six units.
std::vector<Digit> Walk(int count, Unit (*step_to)(int)) {
  std::vector<Digit> digits;
  Eisenstein value;
  for (uint8_t place = 0; std::cmp_less(place, count); ++place) {
    value = value + Eisenstein{1, 0}.Times(step_to(place));
    for (Unit unit; unit.exponent < 6; ++unit.exponent) {
      digits.push_back({value.Times(unit), place, unit});
    }
  }
  return digits;
}

const std::vector<Digit>& ChainDigits() {
  return Lasting([] { return Walk(kChainDigits, StepToDigit); });
}

// How much of the norm of a + bλ is twos and threes. Zero has the most.
uint64_t SmoothPart(int64_t a, int64_t b) {
  auto norm = static_cast<uint64_t>(a * a - a * b + b * b);
  if (norm == 0) return UINT64_MAX;
  uint64_t part = norm & -norm;
  for (; norm % 3 == 0; norm /= 3) part *= 3;
  return part;
}

// Some unit leaves a multiple of 2θ, so what the best digit leaves comes to less than x.
// The residues show all but the rarest powers.
const Digit& BestDigit(const Eisenstein& x) {
  constexpr int64_t kSixToThe11 = 362'797'056;
  const auto a = static_cast<int64_t>(x.a % kSixToThe11);
  const auto b = static_cast<int64_t>(x.b % kSixToThe11);
  const std::vector<Digit>& digits = ChainDigits();
  std::array<uint64_t, 6 * kChainDigits> parts;
  std::ranges::transform(digits, parts.begin(), [&](const Digit& digit) {
    return SmoothPart(a - static_cast<int64_t>(digit.value.a),
                      b - static_cast<int64_t>(digit.value.b));
  });
  return digits[std::ranges::max_element(parts) - parts.begin()];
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
  while (!rest.IsZero()) {
    uint8_t doublings = 0, thetas = 0;
    for (; rest.IsEven(); ++doublings) rest = rest >> 1;
    for (; const std::optional<Eisenstein> quotient = rest.OverTheta(); ++thetas) rest = *quotient;
    const Digit& digit = BestDigit(rest);
    rest = rest - digit.value;
    steps.push_back({digit.place, digit.unit, doublings, thetas});
  }
  std::ranges::reverse(steps);
  return steps;
}

std::vector<Window> ToWindows(std::span<const ChainStep> chain) {
  const auto& by_residue = Lasting([] {
    std::array<std::pair<Eisenstein, Window>, 64> table;
    for (const auto& [value, place, unit] : Walk(kWindowDigits, StepToWindowDigit)) {
      table[value.ResidueModulo8()] = {value, {false, place, unit}};
    }
    return table;
  });
  Eisenstein rest;
  for (const ChainStep step : chain) {
    rest = (rest + ChainDigits()[6 * step.digit + step.unit.exponent].value) << step.doublings;
    for (int i = 0; i < step.thetas; ++i) rest = rest.TimesTheta();
  }
  std::vector<Window> windows;
  windows.reserve(kHalfBits / kWindowDoublings + 1);
  while (!rest.IsZero()) {
    const auto& [value, window] = by_residue[rest.ResidueModulo8()];
    windows.push_back(window);
    rest = (rest - value) >> kWindowDoublings;
  }
  return windows;
}

}  // namespace fk20
