// The released name of this header.
#pragma once

#include "kernels/base/spec.h"
