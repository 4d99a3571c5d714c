// Where the way to the service comes from.
#pragma once

#include <string>

#include "client/c/fk20_transport.h"
#include "kernels/base/status.h"

namespace fk20::library {

// The one that the host has handed in, or null.
const Fk20Transport* HostsTransport();
Status SetHostsTransport(const Fk20Transport* transport);

// Loads the plug-in at `path`. If that is empty, it looks beside the file that this code is in, and
// then in the installed package.
Result<const Fk20Transport*> LoadPlugin(const std::string& path);

}  // namespace fk20::library
