// Answers from a second client when the service cannot.
#pragma once

#include "client/client.h"

namespace fk20::client {

// Each call goes to `service`. If that is down, slower than the call's timeout, full or caught
// giving a wrong answer (see IsOutage), the call goes to `fallback`, and the reply's
// `fallback_cause` says why. Any other error, INVALID_ARGUMENT above all, is the caller's to fix
// and is returned. GetInfo and CheckHealth report on `service` alone.
//
// `fallback` is usually from StartLocal, and must have the service's setup.
Client WithFallback(Client service, Client fallback);

}  // namespace fk20::client
