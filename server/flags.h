// fk20d's command line and environment.
#pragma once

#include "absl/status/statusor.h"
#include "server/config.h"

namespace fk20 {

// The exit status for a flag or a variable that is wrong.
inline constexpr int kExitUsage = 2;

// Reads FK20_NAME for each flag --name, then the command line, which wins. Opens no file. It exits
// on --help and --version, and with kExitUsage on an unknown flag or a value of the wrong type;
// other errors name the flag.
absl::StatusOr<Config> ParseFlags(int argc, char** argv);

}  // namespace fk20
