#include "kernels/device/cpu/few_multiples.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "kernels/base/blst_api.h"
#include "kernels/curve/blst_interop.h"

namespace fk20 {
namespace {

// A term, with its odd multiples at hand, and its halves in non-adjacent form: each digit is odd or
// zero, and one in six is not zero.
class ReadyTerm {
 public:
  static constexpr int kPlaces = kHalfBits + 1;

  void Prepare(const Multiple& term) {
    int largest = 0;
    for (const int half : {0, 1}) {
      digits_[half] = Recode(term.scalar.half[half]);
      for (const int digit : digits_[half]) largest = std::max(largest, std::abs(digit));
    }
    const blst_p1_affine point = ToBlst(term.point);
    blst_p1_from_affine(odd_.data(), &point);
    blst_p1 twice;
    blst_p1_double(&twice, odd_.data());
    for (int i = 1; i <= largest / 2; ++i) blst_p1_add_or_double(&odd_[i], &odd_[i - 1], &twice);
  }

  void AddDigits(int place, blst_p1& sum) const {
    for (const int half : {0, 1}) {
      const int digit = digits_[half][place];
      if (digit == 0) continue;
      blst_p1 multiple = odd_[std::abs(digit) / 2];
      if (half == 1) multiple.x = std::bit_cast<blst_fp>(std::bit_cast<Fp>(multiple.x) * Beta());
      blst_p1_cneg(&multiple, digit < 0);
      blst_p1_add_or_double(&sum, &sum, &multiple);
    }
  }

 private:
  static constexpr int kLargest = 15;
  using Digits = std::array<int16_t, kPlaces>;

  static Digits Recode(const Limbs<4>& half) {
    const bool negative = half[3] >> 31 != 0;
    auto rest = std::bit_cast<unsigned __int128>(negative ? Limbs<4>{} - half : half);
    Digits digits = {};
    for (int place = 0; rest != 0; ++place, rest /= 2) {
      if (rest % 2 == 0) continue;
      const int digit = static_cast<int>((rest + kLargest) % (2 * kLargest + 2)) - kLargest;
      rest -= digit;
      digits[place] = static_cast<int16_t>(negative ? -digit : digit);
    }
    return digits;
  }

  std::array<Digits, 2> digits_;
  std::array<blst_p1, kLargest / 2 + 1> odd_;
};

}  // namespace

G1 SumFewMultiples(std::span<const Multiple> terms) {
  std::array<ReadyTerm, kFewMultiples> ready;
  for (size_t i = 0; i < terms.size(); ++i) ready[i].Prepare(terms[i]);
  blst_p1 sum = {};
  for (int place = ReadyTerm::kPlaces - 1; place >= 0; --place) {
    if (!blst_p1_is_inf(&sum)) blst_p1_double(&sum, &sum);
    for (size_t i = 0; i < terms.size(); ++i) ready[i].AddDigits(place, sum);
  }
  return ToG1(sum);
}

}  // namespace fk20
