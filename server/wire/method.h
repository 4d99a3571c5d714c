// The RPCs of fk20.v1.KzgService.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace fk20 {

inline constexpr std::string_view kServiceName = "fk20.v1.KzgService";

enum class Method : uint8_t {
  kGetInfo,
  kProve,
  kRecover,
  kStream,
  kOpen,
  kVerifyCells,
  kVerifyBlobs,
  kVerifyOpenings,
};

// In the order of the enumerators.
inline constexpr std::array kMethodPaths = {
    "/fk20.v1.KzgService/GetInfo",     "/fk20.v1.KzgService/Prove",
    "/fk20.v1.KzgService/Recover",     "/fk20.v1.KzgService/Stream",
    "/fk20.v1.KzgService/Open",        "/fk20.v1.KzgService/VerifyCells",
    "/fk20.v1.KzgService/VerifyBlobs", "/fk20.v1.KzgService/VerifyOpenings",
};

constexpr std::string_view Name(Method method) {
  return std::string_view(kMethodPaths[static_cast<size_t>(method)])
      .substr(kServiceName.size() + 2);
}

}  // namespace fk20
