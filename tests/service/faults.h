#pragma once

#include "server/backend.h"

namespace fk20 {

// Wraps each engine in one that reads the file named by FK20_TEST_FAULT_FILE before every batch:
//
//   pause         no batch starts until the file says something else
//   pause-normal  the same, but the urgent lane goes on
//   error         the device is broken
//   cell-proof, blob-proof, opening, cells
//                 that output is silently wrong, in every result. A wrong point is a valid one.
//
// An engine's number may follow, from 0, and the others then have no fault.
// Anything else, or no file, means no fault. Each batch that is held appends a byte to the file's
// name plus ".held".
BackendFactory WithFaults(BackendFactory start_backend);

}  // namespace fk20
