#include "kernels/device/cpu/cpu_code.h"

#include <bit>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/engine.h"
#include "kernels/field/ifma.h"

namespace fk20 {

absl::StatusOr<const CpuCode*> ChooseCpuCode(std::string_view isa) {
  if (isa == "auto") return Ifma::IsSupported() ? &IfmaCode() : &ScalarCode();
  if (isa == IfmaCode().name() && !Ifma::IsSupported()) {
    return absl::InvalidArgumentError("FK20_CPU_ISA asks for AVX-512 IFMA, which this CPU lacks");
  }
  for (const CpuCode* code : {&IfmaCode(), &ScalarCode(), &PortableCode()}) {
    if (isa == code->name()) return code;
  }
  return absl::InvalidArgumentError(absl::StrCat("FK20_CPU_ISA is \"", absl::CEscape(isa),
                                                 "\", expected one of ",
                                                 absl::StrJoin(kCpuIsas, ", ")));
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
