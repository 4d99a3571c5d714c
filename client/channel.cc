#include "client/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "kernels/status_macros.h"
#include "proto/byte_buffer.h"

namespace fk20::client {
namespace {

// Above the largest request and reply of a server with the default limits. gRPC's own retry buffer
// holds 256 KiB, and it does not retry a call that overflows it.
constexpr int kMaxMessageBytes = 256 << 20;

absl::Status Check(const RemoteOptions& options) {
  if (options.target.empty()) return absl::InvalidArgumentError("the server's address is empty");
  if (options.max_attempts < 1 || options.max_attempts > 5) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_attempts is ", options.max_attempts, ", expected 1 to 5"));
  }
  if (!std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token must be printable ASCII, with no spaces");
  }
  const std::string& digest = options.setup_digest;
  if (!digest.empty() &&
      (digest.size() != 64 || !std::ranges::all_of(digest, absl::ascii_isxdigit))) {
    return absl::InvalidArgumentError("the setup digest must be 64 hex digits");
  }
  if (options.tls && options.tls->certificate.empty() != options.tls->private_key.empty()) {
    return absl::InvalidArgumentError("a client certificate and its key go together");
  }
  return absl::OkStatus();
}

// Every RPC is idempotent. Stream has an entry of its own, with no policy, because gRPC would
// replay all of it, and only until the first response; the library resubmits what is missing.
std::string ServiceConfig(const RemoteOptions& options) {
  std::string config = R"({"loadBalancingConfig": [{"round_robin": {}}])";
  if (options.watch_health) config += R"(, "healthCheckConfig": {"serviceName": ""})";
  if (options.max_attempts > 1) {
    absl::SubstituteAndAppend(&config, R"(, "methodConfig": [
      {"name": [{"service": "fk20.v1.KzgService", "method": "Stream"}]},
      {"name": [{"service": "fk20.v1.KzgService"}], "retryPolicy": {
        "maxAttempts": $0, "initialBackoff": "$1s", "backoffMultiplier": $2, "maxBackoff": "1s",
        "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED"]}}])",
                              options.max_attempts, absl::ToDoubleSeconds(kFirstBackoff),
                              kBackoffMultiplier);
  }
  return config + "}";
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// What one call needs besides its messages.
struct CallState {
  struct Event {
    void* tag = nullptr;
    bool ok = false;
  };

  CallState(const RemoteOptions& options, absl::Time deadline) {
    if (deadline != absl::InfiniteFuture()) context.set_deadline(absl::ToChronoTime(deadline));
    if (!options.token.empty()) context.AddMetadata("authorization", "Bearer " + options.token);
    if (!options.setup_digest.empty()) {
      context.AddMetadata("fk20-setup-digest", options.setup_digest);
    }
  }

  ~CallState() {
    queue.Shutdown();
    for (Event event; queue.Next(&event.tag, &event.ok);) continue;
  }

  // Waits for one operation to complete.
  Event Await() {
    Event event;
    queue.Next(&event.tag, &event.ok);
    return event;
  }

  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  grpc::Status status;
};

}  // namespace

absl::StatusOr<Channel> Channel::Create(const RemoteOptions& options) {
  FK20_RETURN_IF_ERROR(Check(options));
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(ServiceConfig(options));
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, options.max_attempts > 1);
  arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, kMaxMessageBytes);
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // By default gRPC takes up to two minutes to notice that a replica is back.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);

  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (const std::optional<TlsOptions>& tls = options.tls) {
    credentials = grpc::SslCredentials({.pem_root_certs = tls->root_certificates,
                                        .pem_private_key = tls->private_key,
                                        .pem_cert_chain = tls->certificate});
    if (!tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  }
  return Channel(grpc::CreateCustomChannel(options.target, credentials, arguments), options);
}

bool Channel::IsReady() const { return channel_->GetState(false) == GRPC_CHANNEL_READY; }

absl::StatusOr<std::string> Channel::Call(const std::string& method, const absl::Cord& request,
                                          absl::Time deadline) const {
  CallState call(options_, deadline);
  grpc::ByteBuffer response;
  const auto reader = grpc::GenericStub(channel_).PrepareUnaryCall(
      &call.context, method, ToByteBuffer(request), &call.queue);
  reader->StartCall();
  reader->Finish(&response, &call.status, &call);
  call.Await();
  FK20_RETURN_IF_ERROR(FromGrpc(call.status));
  return Flatten(response);
}

absl::Status Channel::Stream(const std::string& method,
                             const std::function<std::optional<absl::Cord>()>& next,
                             const std::function<bool(const std::string&)>& accept,
                             absl::Time deadline) const {
  CallState call(options_, deadline);
  const auto stream = grpc::GenericStub(channel_).PrepareCall(&call.context, method, &call.queue);
  stream->StartCall(&call);

  // The server stops reading while its responses go unread, so a read and a write are both pending
  // at all times. The flags' addresses are the operations' tags.
  bool reading = call.Await().ok;
  bool writing = reading;
  bool wrote_all = false;
  grpc::ByteBuffer response;
  const auto write = [&] {
    const std::optional<absl::Cord> request = next();
    wrote_all = !request;
    request ? stream->Write(ToByteBuffer(*request), &writing) : stream->WritesDone(&writing);
  };
  if (reading) {
    stream->Read(&response, &reading);
    write();
  }
  while (reading || writing) {
    const auto [tag, ok] = call.Await();
    if (tag == &writing) {
      writing = ok && reading && !wrote_all;
      if (writing) write();
    } else {
      reading = ok && accept(Flatten(response));
      if (reading) stream->Read(&response, &reading);
      if (ok && !reading) call.context.TryCancel();
    }
  }
  stream->Finish(&call.status, &call);
  call.Await();
  return FromGrpc(call.status);
}

}  // namespace fk20::client
