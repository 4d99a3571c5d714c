#include "kernels/device/cpu/packed_code.h"

namespace fk20 {

const CpuCode& PortableCode() {
  static constexpr PackedCode<PortableIfma> kCode("portable");
  return kCode;
}

}  // namespace fk20
