// libfk20's transport over gRPC: the plug-in libfk20_grpc.so. See client/c/fk20_transport.h.
#include <algorithm>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "client/c/fk20_transport.h"
#include "client/remote.h"
#include "client/remote/guest.h"
#include "kernels/base/bytes.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

struct Connection {
  Client client;
  Priority priority;
};

// A copy, since gRPC may still be sending a request after its call has timed out.
template <typename T>
absl::Cord CordOf(const T* values, size_t count = 1) {
  return absl::Cord(std::string(BytesOf(values, count)));
}

template <typename T>
std::string StringOf(const T& value) {
  return std::string(BytesOf(&value));
}

// The client has checked the length of whatever the service sent.
void Deliver(const std::string& bytes, size_t item, void* list) {
  if (list != nullptr) std::ranges::copy(bytes, static_cast<char*>(list) + item * bytes.size());
}

absl::Status Compute(const Client& client, const Fk20Request& request, const Fk20Reply& reply,
                     CallOptions options) {
  const bool recovers = request.operation == FK20_RECOVER;
  const size_t each = request.cells_per_blob;
  options.outputs = {.commitment = reply.commitments != nullptr,
                     .cell_proofs = reply.cell_proofs != nullptr,
                     .cells = reply.cells != nullptr,
                     .blob_proof = reply.proofs != nullptr};
  std::vector<ProveItem> items;
  for (size_t i = 0; i < request.count; ++i) {
    items.push_back({recovers ? CordOf(request.cells + i * each, each) : CordOf(request.blobs + i),
                     {request.cell_indices, request.cell_indices + each},
                     options.outputs});
    if (request.commitments != nullptr) {
      items.back().challenge_commitment = StringOf(request.commitments[i]);
      options.challenge_commitments.push_back(*items.back().challenge_commitment);
    }
  }
  FK20_ASSIGN_OR_RETURN(
      const Reply<BlobResult> done,
      client.backend().Compute(items, recovers ? Source::kCells : Source::kBlob, options));
  for (size_t i = 0; i < request.count; ++i) {
    Deliver(done.results[i].commitment, i, reply.commitments);
    Deliver(done.results[i].blob_proof, i, reply.proofs);
    Deliver(done.results[i].cells, i, reply.cells);
    Deliver(done.results[i].cell_proofs, i, reply.cell_proofs);
  }
  return absl::OkStatus();
}

absl::Status OpenBlobs(const Client& client, const Fk20Request& request, const Fk20Reply& reply,
                       const CallOptions& options) {
  std::vector<OpenItem> items;
  for (size_t i = 0; i < request.count; ++i) {
    items.push_back({CordOf(request.blobs + i), StringOf(request.points[i]), /*commit=*/false});
  }
  FK20_ASSIGN_OR_RETURN(const Reply<Opening> done, client.Open(items, options));
  for (size_t i = 0; i < request.count; ++i) {
    Deliver(done.results[i].proof, i, reply.proofs);
    Deliver(done.results[i].value, i, reply.values);
  }
  return absl::OkStatus();
}

Client::Result<Verdict> Verify(const Client& client, const Fk20Request& request,
                               const CallOptions& options) {
  const size_t count = request.count;
  if (request.operation == FK20_VERIFY_CELLS) {
    const CellBatch all = {CordOf(request.commitments, count),
                           {request.cell_indices, request.cell_indices + count},
                           CordOf(request.cells, count),
                           CordOf(request.proofs, count)};
    return client.VerifyCells({&all, 1}, options);
  }
  std::vector<BlobClaim> claims;
  for (size_t i = 0; i < count; ++i) {
    claims.push_back(
        {CordOf(request.blobs + i), StringOf(request.commitments[i]), StringOf(request.proofs[i])});
  }
  return client.VerifyBlobs(claims, options);
}

absl::Status Carry(const Client& client, const Fk20Request& request, const Fk20Reply& reply,
                   const CallOptions& options) {
  switch (request.operation) {
    case FK20_GET_INFO:
      return client.GetInfo(options).status();
    case FK20_PROVE:
    case FK20_RECOVER:
      return Compute(client, request, reply, options);
    case FK20_OPEN:
      return OpenBlobs(client, request, reply, options);
    case FK20_VERIFY_BLOBS:
    case FK20_VERIFY_CELLS:
      break;
    default:
      return absl::UnimplementedError("the transport is older than the library");
  }
  FK20_ASSIGN_OR_RETURN(const Reply<Verdict> done, Verify(client, request, options));
  *reply.valid = true;
  for (const Verdict& verdict : done.results) {
    if (verdict.kind == Verdict::Kind::kMalformed)
      return absl::InvalidArgumentError(verdict.reason);
    *reply.valid &= verdict.kind == Verdict::Kind::kValid;
  }
  return absl::OkStatus();
}

int Guard(Fk20Cause* cause, absl::FunctionRef<absl::Status()> body) noexcept {
  const auto report = [&](absl::StatusCode code, std::string_view text) {
    cause->text[text.copy(cause->text, sizeof(cause->text) - 1)] = '\0';
    return static_cast<int>(code);
  };
  try {
    const absl::Status status = body();
    return report(status.code(), status.message());
  } catch (const std::exception& exception) {
    return report(absl::StatusCode::kResourceExhausted, exception.what());
  }
}

int OpenLink(void* /*self*/, const Fk20Service* service, void** link, Fk20Cause* cause) {
  return Guard(cause, [&]() -> absl::Status {
    RemoteOptions options = {
        .target = service->server, .token = service->token, .setup_digest = service->setup_digest};
    if (service->tls) {
      options.tls = {service->tls_ca, service->tls_cert, service->tls_key,
                     service->tls_server_name};
    }
    FK20_RETURN_IF_ERROR(StartGrpcAsGuest());
    FK20_ASSIGN_OR_RETURN(Client client, Connect(options));
    static_assert(static_cast<int>(Priority::kUrgent) == FK20_PRIORITY_URGENT &&
                  static_cast<int>(Priority::kBulk) == FK20_PRIORITY_BULK);
    *link = new Connection{std::move(client), static_cast<Priority>(service->priority)};
    return absl::OkStatus();
  });
}

int CallLink(void* link, const Fk20Request* request, const Fk20Reply* reply, int64_t timeout_ns,
             Fk20Cause* cause) {
  const auto& [client, priority] = *static_cast<const Connection*>(link);
  return Guard(cause, [&] {
    return Carry(client, *request, *reply,
                 {.priority = priority,
                  .timeout = absl::Nanoseconds(timeout_ns),
                  .patience = absl::ZeroDuration()});
  });
}

void CloseLink(void* link) { delete static_cast<Connection*>(link); }

}  // namespace
}  // namespace fk20::client

extern "C" const Fk20Transport* fk20_transport() {
  static constexpr Fk20Transport kTransport = {.version = FK20_TRANSPORT_VERSION,
                                               .open = fk20::client::OpenLink,
                                               .call = fk20::client::CallLink,
                                               .close = fk20::client::CloseLink};
  return &kTransport;
}
