#include "client/remote/channel.h"

#include <grpcpp/channel.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include "kernels/status_macros.h"
#include "proto/byte_buffer.h"
#include "proto/error_detail.h"

#include "fk20_version.h"

namespace fk20::client {
namespace {

// Above the largest reply that this client asks for.
constexpr int kMaxMessageBytes = 5 << 20;
constexpr int kPingTimeoutMs = 1500;
constexpr int kConnectTimeoutMs = 5000;

std::shared_ptr<grpc::Channel> NewChannel(const RemoteOptions& options,
                                          absl::Duration ping_interval) {
  grpc::ChannelArguments arguments;
  arguments.SetUserAgentPrefix(std::string("fk20/") + kVersion);
  std::string config = R"({"loadBalancingConfig": [{"round_robin": {}}])";
  if (options.watch_health) config += R"(, "healthCheckConfig": {"serviceName": ""})";
  arguments.SetServiceConfigJSON(config + "}");
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // gRPC's own retries stop at five, and at the first byte of a response.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // A compressed reply could grow past that before gRPC looked at its size.
  arguments.SetInt(GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET, 1 << GRPC_COMPRESS_NONE);
  arguments.SetInt(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);

  // By default gRPC takes up to two minutes to notice that a replica is back, and 30 s to look for
  // its successor.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 100);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectTimeoutMs);  // Despite its name.

  // A frozen replica's kernel keeps its connections open, so only a ping finds it out. The
  // keepalive timeout becomes TCP's, which ends a write that the replica has stopped taking.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, absl::ToInt64Milliseconds(ping_interval));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  arguments.SetInt("grpc.http2.ping_timeout_ms", kPingTimeoutMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);

  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (const std::optional<TlsOptions>& tls = options.tls) {
    credentials = grpc::SslCredentials({.pem_root_certs = tls->root_certificates,
                                        .pem_private_key = tls->private_key,
                                        .pem_cert_chain = tls->certificate});
    if (!tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  }
  return grpc::CreateCustomChannel(options.target, credentials, arguments);
}

absl::Status FromGrpc(const grpc::Status& status) {
  return WithErrorDetails(
      {static_cast<absl::StatusCode>(status.error_code()), status.error_message()},
      status.error_details());
}

// What one call needs besides its messages.
struct CallState {
  struct Event {
    void* tag = nullptr;
    bool ok = false;
  };

  CallState(const RemoteOptions& options, const Limit& limit)
      : on_stop(limit.stop, [this] { context.TryCancel(); }) {
    if (limit.deadline != absl::InfiniteFuture()) {
      context.set_deadline(absl::ToChronoTime(limit.deadline));
    }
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
  std::stop_callback<std::function<void()>> on_stop;
};

}  // namespace

Channel::Channel(const RemoteOptions& options, absl::Duration ping_interval)
    : options_(options), channel_(NewChannel(options, ping_interval)) {}

void Channel::Reconnect() const {
  grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
}

absl::StatusOr<absl::Cord> Channel::Call(const std::string& method, const absl::Cord& request,
                                         const Limit& limit) const {
  CallState call(options_, limit);
  grpc::ByteBuffer response;
  const auto reader = grpc::GenericStub(channel_).PrepareUnaryCall(
      &call.context, method, ToByteBuffer(request), &call.queue);
  reader->StartCall();
  reader->Finish(&response, &call.status, &call);
  call.Await();
  FK20_RETURN_IF_ERROR(FromGrpc(call.status));
  return ToCord(response);
}

absl::Status Channel::Stream(const std::string& method,
                             const std::function<std::optional<absl::Cord>()>& next,
                             const std::function<bool(const absl::Cord&)>& accept,
                             const Limit& limit) const {
  CallState call(options_, limit);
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
      reading = ok && accept(ToCord(response));
      if (reading) stream->Read(&response, &reading);
      if (ok && !reading) call.context.TryCancel();
    }
  }
  stream->Finish(&call.status, &call);
  call.Await();
  return FromGrpc(call.status);
}

}  // namespace fk20::client
