#pragma once

#include <string>

namespace fk20::library {

// Writes the process's counts to this file now, within half a second of each change, and at exit.
// It takes the place of any path given before; an empty one stops the writing. A forked child
// leaves the file to its parent.
void KeepMetricsIn(std::string path);

}  // namespace fk20::library
