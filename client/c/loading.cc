// The functions of fk20.h that load and free setups.
#include <new>
#include <utility>

#include "client/c/boundary.h"
#include "kernels/base/host_cpu.h"
#include "kernels/status_macros.h"

namespace fk20::library {
namespace {

using LoadedSetup = absl::StatusOr<std::shared_ptr<const Setup>>;

constexpr uint64_t kMostPrecompute = 15;

static_assert(sizeof(KZGSettings) == 80);

C_KZG_RET Load(KZGSettings* out, uint64_t precompute, absl::FunctionRef<LoadedSetup()> read) {
  const C_KZG_RET code = Guard([&]() -> absl::Status {
    FK20_RETURN_IF_ERROR(RequirePointers(out));
    *out = {};
    if (precompute > kMostPrecompute) return absl::InvalidArgumentError("precompute is over 15");
    FK20_RETURN_IF_ERROR(CheckHostCpu());
    FK20_ASSIGN_OR_RETURN(std::shared_ptr<const Setup> setup, read());
    FK20_ASSIGN_OR_RETURN(Handle context, Context::For(std::move(setup)));
    out->handle = new Handle(std::move(context));
    return absl::OkStatus();
  });
  // Bindings pass on the code alone, and the operator needs the cause.
  if (code != C_KZG_OK)
    std::fprintf(stderr, "libfk20: cannot load the setup: %s\n", fk20_last_error());
  return code;
}

}  // namespace
}  // namespace fk20::library

using fk20::Setup;
using fk20::library::BytesOf;
using fk20::library::Load;
using fk20::library::LoadedSetup;
using fk20::library::RequirePointers;

C_KZG_RET load_trusted_setup(KZGSettings* out, const uint8_t* g1_monomial_bytes,
                             uint64_t num_g1_monomial_bytes, const uint8_t* g1_lagrange_bytes,
                             uint64_t num_g1_lagrange_bytes, const uint8_t* g2_monomial_bytes,
                             uint64_t num_g2_monomial_bytes, uint64_t precompute) {
  return Load(out, precompute, [&]() -> LoadedSetup {
    FK20_RETURN_IF_ERROR(RequirePointers(g1_monomial_bytes, g1_lagrange_bytes, g2_monomial_bytes));
    return Setup::FromPoints(BytesOf(g1_monomial_bytes, num_g1_monomial_bytes),
                             BytesOf(g1_lagrange_bytes, num_g1_lagrange_bytes),
                             BytesOf(g2_monomial_bytes, num_g2_monomial_bytes));
  });
}
FK20_ALIAS(load_trusted_setup);

C_KZG_RET load_trusted_setup_file(KZGSettings* out, FILE* in, uint64_t precompute) {
  return Load(out, precompute, [&]() -> LoadedSetup {
    FK20_RETURN_IF_ERROR(RequirePointers(in));
    LoadedSetup setup = Setup::Read(in);
    return setup.ok() ? setup : absl::InvalidArgumentError(setup.status().message());
  });
}
FK20_ALIAS(load_trusted_setup_file);

void free_trusted_setup(KZGSettings* s) {
  if (s != nullptr) delete static_cast<fk20::library::Handle*>(std::exchange(s->handle, nullptr));
}
FK20_ALIAS(free_trusted_setup);

KZGSettings* load_trusted_setup_wrap(const char* path, size_t precompute) {
  std::unique_ptr<KZGSettings> settings(new (std::nothrow) KZGSettings);
  const C_KZG_RET code = Load(settings.get(), precompute, [&]() -> LoadedSetup {
    FK20_RETURN_IF_ERROR(RequirePointers(path));
    return Setup::Load(path);
  });
  return code == C_KZG_OK ? settings.release() : nullptr;
}
FK20_ALIAS(load_trusted_setup_wrap);

void free_trusted_setup_wrap(KZGSettings* s) {
  free_trusted_setup(s);
  delete s;
}
FK20_ALIAS(free_trusted_setup_wrap);

C_KZG_RET fk20_load_mainnet_setup(KZGSettings* out) {
  return Load(out, 0, [] { return Setup::Mainnet(); });
}

C_KZG_RET fk20_load_setup_text(KZGSettings* out, const char* text, size_t size) {
  return Load(out, 0, [&]() -> LoadedSetup {
    FK20_RETURN_IF_ERROR(RequirePointers(text));
    return Setup::Parse({text, size});
  });
}
