#include "kernels/device/cpu/packed_code.h"

namespace fk20 {

const CpuCode& IfmaCode() {
  static constexpr PackedCode<Ifma> kCode("avx512ifma");
  return kCode;
}

}  // namespace fk20
