#include "kernels/device/cpu/packed_code.h"

namespace fk20 {

const CpuCode* IfmaCode() {
#ifdef __x86_64__
  static constexpr PackedCode<Ifma> kCode("avx512ifma");
  if (Ifma::IsSupported()) return &kCode;
#endif
  return nullptr;
}

}  // namespace fk20
