// Health and reflection, which need no token. gRPC has both, but reads their requests whatever
// their size, and opens as many as it is asked to.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "server/rpc/call.h"

namespace fk20 {

inline constexpr std::string_view kServiceName = "fk20.v1.KzgService";

// A request holds one name.
inline constexpr size_t kMaxPublicRequestBytes = 1024;

absl::Status PublicRequestTooLarge();

// Null if there is no such method. A drain turns health to NOT_SERVING.
std::shared_ptr<Call> NewHealthCall(std::string_view path, bool serving, Transport& transport);
std::shared_ptr<Call> NewReflectionCall(std::string_view path, Transport& transport);

}  // namespace fk20
