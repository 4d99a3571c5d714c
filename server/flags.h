// fk20d's command line and environment.
#pragma once

#include "absl/status/statusor.h"
#include "server/config.h"

namespace fk20 {

// Reads FK20_NAME for each flag --name, then the command line, which wins. Opens no file. Like any
// Abseil program it exits on --help, --version, an unknown flag or a value of the wrong type; other
// errors name the flag.
absl::StatusOr<Config> ParseFlags(int argc, char** argv);

}  // namespace fk20
