// What the functions of fk20.h come to.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "client/c/counts.h"
#include "client/c/fk20_transport.h"
#include "kernels/base/function_ref.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20::library {

// Those that may not be NULL.
using Pointers = std::initializer_list<const void*>;

C_KZG_RET Load(KZGSettings* out, uint64_t precompute, Pointers required,
               FunctionRef<TrustedSetup::Loaded()> read);
void Unload(KZGSettings* s);

// From an open file, or from a path.
TrustedSetup::Loaded ReadSetup(FILE* file);
TrustedSetup::Loaded ReadSetup(const char* path);

// Fills the parts of `reply` that are not NULL, once all is done. So they may overlap the inputs.
C_KZG_RET Serve(const KZGSettings* s, Function function, Pointers required,
                const Fk20Request& request, const Fk20Reply& reply);

C_KZG_RET ServePrecompile(const KZGSettings* s, bool* ok, const Bytes48* commitment,
                          const Bytes32* z, const Bytes32* y, const Bytes48* proof) noexcept;

}  // namespace fk20::library
