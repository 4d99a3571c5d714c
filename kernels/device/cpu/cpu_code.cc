#include "kernels/device/cpu/cpu_code.h"

#include <bit>

#include "kernels/base/terms.h"
#include "kernels/base/text.h"
#include "kernels/curve/group_law.h"

namespace fk20 {

const CpuCode& QuickestCode() { return IfmaCode() != nullptr ? *IfmaCode() : ScalarCode(); }

Result<const CpuCode*> ChooseCpuCode(std::string_view isa) {
  if (isa == "auto") return &QuickestCode();
  if (isa == ScalarCode().name()) return &ScalarCode();
  if (isa == PortableCode().name()) return &PortableCode();
  if (isa != "avx512ifma") {
    return Invalid("FK20_CPU_ISA is \"", Escape(isa), "\", expected one of ", Join(kCpuIsas, ", "));
  }
  if (IfmaCode() != nullptr) return IfmaCode();
  return Invalid("FK20_CPU_ISA asks for AVX-512 IFMA, which this CPU lacks");
}

G1 JoinWindows(std::span<const G1> sums, uint32_t width) {
  G1 total = G1::Infinity();
  for (size_t n = sums.size() / 2; n-- > 0;) {
    total = OneThread::Double(total, width) + sums[2 * n] + Unit::Lambda() * sums[2 * n + 1];
  }
  return total;
}

uint32_t SignedBits(std::span<const Multiple> terms) {
  Limbs<4> used = {};
  for (const Multiple& term : terms) {
    for (const Limbs<4>& half : term.scalar.half) {
      const uint32_t sign = -(half[3] >> 31);
      for (int i = 0; i < 4; ++i) used[i] |= half[i] ^ sign;
    }
  }
  int top = 3;
  while (top > 0 && used[top] == 0) --top;
  return 32 * top + std::bit_width(used[top]) + 1;
}

}  // namespace fk20
