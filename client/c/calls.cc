#include "client/c/calls.h"

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

#include "client/c/boundary.h"
#include "client/c/context.h"
#include "client/c/job.h"
#include "client/c/log.h"
#include "kernels/engine/verify/lone_opening.h"

namespace fk20::library {
namespace {

static_assert(sizeof(KZGSettings) == 80);

bool AnyIsNull(Pointers pointers) { return std::ranges::count(pointers, nullptr) > 0; }

Status RefuseNull(std::string_view cause = "a pointer is NULL") {
  return Refuse({Refusal::Kind::kNull}, cause);
}

Context* ContextOf(const KZGSettings* s) {
  return s != nullptr && s->handle != nullptr ? static_cast<Handle*>(s->handle)->get() : nullptr;
}

TrustedSetup::Loaded ParseContent(const std::optional<std::string>& content) {
  if (content) return TrustedSetup::Parse(*content);
  const Code code = errno == ENOMEM ? Code::kResourceExhausted : Code::kInvalidArgument;
  return Error(code, "cannot read it: ", std::generic_category().message(errno));
}

LoneFinding VerifyPlainly(const TrustedSetup& setup, std::string_view commitment,
                          std::string_view z, std::string_view y, std::string_view proof) {
  using enum Refusal::Argument;
  const reference::Specification specification = {setup.g1(), setup.g2()};
  if (const auto holds = specification.VerifyOpening(commitment, z, y, proof)) return {*holds};
  if (!reference::Scalar::Read(z)) return {.refusal = {Refusal::Kind::kElement, kZ}};
  if (!reference::Scalar::Read(y)) return {.refusal = {Refusal::Kind::kElement, kY}};
  return {.refusal = {Refusal::Kind::kPoint,
                      reference::Point::Read(commitment) ? kProofs : kCommitments}};
}

}  // namespace

C_KZG_RET Load(KZGSettings* out, uint64_t precompute, Pointers required,
               FunctionRef<TrustedSetup::Loaded()> read) {
  const Uncancellable uncancellable;
  if (out != nullptr) *out = {};
  const C_KZG_RET code = Guard([&]() -> Status {
    Variables variables = ReadVariables();
    SetSilent(WantsSilence(variables));
    if (out == nullptr || AnyIsNull(required)) return RefuseNull();
    TrustedSetup::Loaded setup = precompute > 15 ? Invalid("precompute is over 15") : read();
    if (setup.status().code() == Code::kInvalidArgument) {
      return Refuse({Refusal::Kind::kSetup}, setup.status().message());
    }
    FK20_RETURN_IF_ERROR(setup.status());
    FK20_ASSIGN_OR_RETURN(Handle context, Context::For(*std::move(setup), std::move(variables)));
    out->handle = new Handle(std::move(context));
    return {};
  });
  // Bindings pass on the code alone, and the operator needs the cause.
  if (code != C_KZG_OK) Say({"cannot load the setup: ", LastError()});
  return code;
}

void Unload(KZGSettings* s) {
  const Uncancellable uncancellable;
  if (s != nullptr) delete static_cast<Handle*>(std::exchange(s->handle, nullptr));
}

TrustedSetup::Loaded ReadSetup(FILE* file) {
  return ParseContent(ReadRest(file, kLargestSetupFile));
}

TrustedSetup::Loaded ReadSetup(const char* path) {
  TrustedSetup::Loaded setup = ParseContent(ReadFile(path, kLargestSetupFile));
  if (setup.ok()) return setup;
  return Error(setup.status().code(), "setup file ", path, ": ", setup.status().message());
}

C_KZG_RET Serve(const KZGSettings* s, Function function, Pointers required,
                const Fk20Request& request, const Fk20Reply& reply) {
  return Guard([&]() -> Status {
    const Job job = {request,
                     {.commitment = reply.commitments != nullptr,
                      .cell_proofs = reply.cell_proofs != nullptr,
                      .cells = reply.cells != nullptr,
                      .blob_proof = request.operation == FK20_PROVE && reply.proofs != nullptr}};
    if (job.verifies() && reply.valid == nullptr) return RefuseNull();
    if (job.verifies()) *reply.valid = job.count == 0;
    if (job.count == 0) return {};
    // With no cells at all, it is their number that is wrong.
    const bool no_cells = job.operation == FK20_RECOVER && job.cells_per_blob == 0;
    if (AnyIsNull(required) && !no_cells) return RefuseNull();
    const bool computes = job.operation == FK20_PROVE || job.operation == FK20_RECOVER;
    if (computes && job.outputs == Outputs{}) return RefuseNull("every output is NULL");
    Context* const context = ContextOf(s);
    if (context == nullptr) return RefuseNull("no setup is loaded");

    FK20_RETURN_IF_ERROR(Screen(job));
    FK20_ASSIGN_OR_RETURN(Router* const router, context->router());
    FK20_ASSIGN_OR_RETURN(const Answer answer, router->Run(function, job));
    answer.CopyTo(reply);
    return {};
  });
}

C_KZG_RET ServePrecompile(const KZGSettings* s, bool* ok, const Bytes48* commitment,
                          const Bytes32* z, const Bytes32* y, const Bytes48* proof) noexcept {
  const auto start = Counts::Clock::now();
  if (ok != nullptr) *ok = false;
  const Context* const context = ContextOf(s);
  if (AnyIsNull({context, ok, commitment, z, y, proof})) return FailWith({Refusal::Kind::kNull});

  const Verifier verifier = context->settings().verifier;
  const auto ask = [&](auto verify, const auto&... means) {
    return verify(context->setup(), means..., BytesOf(commitment), BytesOf(z), BytesOf(y),
                  BytesOf(proof));
  };
  const auto fast = [&] { return ask(VerifyLoneOpening, *context->settings().cpu_code); };
  const LoneFinding finding = verifier == Verifier::kFast ? fast() : ask(VerifyPlainly);
  if (verifier == Verifier::kBoth && fast() != finding) {
    const Uncancellable uncancellable;
    ProcessCounts().AddDisagreement(Function::kVerifyOpening, "the fast code");
  }
  if (finding.refusal.kind != Refusal::Kind::kNone) return FailWith(finding.refusal);
  ProcessCounts().AddCall(Function::kVerifyOpening, Place::kLocal, start);
  *ok = finding.holds;
  return C_KZG_OK;
}

}  // namespace fk20::library
