// The messages of gRPC's server reflection, which are the same in v1 and v1alpha.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"

namespace fk20 {

inline constexpr std::string_view kReflectionServices[] = {
    "grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"};

// It describes whatever is linked into the program. Only a malformed request is an error.
absl::StatusOr<absl::Cord> Reflect(const absl::Cord& request);

}  // namespace fk20
