#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "kernels/setup/setup.h"

namespace fk20::cli {

// Like Setup::Load, but it also takes mainnet's file as clients shipped it before PeerDAS: without
// the monomial points. Any error is INVALID_ARGUMENT.
absl::StatusOr<std::shared_ptr<const Setup>> LoadSetup(const std::string& path);

}  // namespace fk20::cli
