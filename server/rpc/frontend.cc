#include "server/rpc/frontend.h"

#include <grpc/grpc.h>
#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <future>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"
#include "server/rpc/connection_guard.h"
#include "server/rpc/grpc_service.h"

namespace fk20 {
namespace {

constexpr int kKeepaliveMs = 20'000, kPingTimeoutMs = 15'000;
constexpr int kHandshakeTimeoutMs = 10'000;
constexpr int kCertificateReloadSeconds = 1;

std::shared_ptr<grpc::ServerCredentials> Credentials(const TlsFiles& files) {
  if (files.cert.empty()) return grpc::InsecureServerCredentials();
  namespace tls = grpc::experimental;
  tls::TlsServerCredentialsOptions options(std::make_shared<tls::FileWatcherCertificateProvider>(
      files.key, files.cert, files.client_ca, kCertificateReloadSeconds));
  options.watch_identity_key_cert_pairs();
  if (!files.client_ca.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(options);
}

// Reflection is a plugin that adds itself to every server in the process.
class WithoutPlugins final : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments*) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

void ConfigureConnections(size_t most, grpc::ServerBuilder& builder) {
  // With gRPC's default, a second server on the port would silently take half of the callers.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS, static_cast<int>(most));
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeTimeoutMs);

  // Pings find the callers that vanish without closing. Callers may ping too.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  // This is the one that bounds the wait for an answer; the one above only reaches TCP.
  builder.AddChannelArgument("grpc.http2.ping_timeout_ms", kPingTimeoutMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kMinPingIntervalMs);

  // Blobs do not compress, and a small compressed request can inflate to a huge one.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
}

void ConfigureService(const Config& config, grpc::ServerBuilder& builder) {
  const Limits& limits = config.limits;
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.MaxRequestBytes()));
  if (config.max_connection_age != absl::InfiniteDuration()) {
    const int64_t age = absl::ToInt64Milliseconds(config.max_connection_age);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               static_cast<int>(std::min<int64_t>(age, INT_MAX)));
  }
  // The memory guard keeps the bound, and this is only a backstop: gRPC counts more than is
  // resident, throttles every caller once half of its quota is used, and refuses connections near
  // the end. The threads are those of reflection, which is a synchronous service.
  grpc::ResourceQuota quota("fk20d");
  quota.Resize(4 * limits.MemoryBound()).SetMaxThreads(32);
  builder.SetResourceQuota(quota);
}

class Listener {
 public:
  Listener(size_t max_connections, ConnectionGuard& guard)
      : max_connections_(max_connections), guard_(guard) {}

  ~Listener() {
    if (server_ == nullptr) return;
    Close();
    // Replies that have left their calls get a moment to reach the socket.
    if (closed_.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
      grpc_server_cancel_all_calls(server_->c_server());
    }
  }

  absl::Status Start(std::string_view flag, const Address& address, const TlsFiles& tls,
                     grpc::ServerBuilder& builder) {
    // The guard sees only TCP, so nothing would win a Unix socket's reserve back.
    ConfigureConnections(
        address.is_unix() ? max_connections_ : ConnectionGuard::WithReserve(max_connections_),
        builder);
    int port = 0;
    // gRPC replaces a Unix socket without asking whether it is in use.
    if (!address.IsLiveUnixSocket()) {
      builder.AddListeningPort(address.ToString(), Credentials(tls), &port);
      server_ = builder.BuildAndStart();
    }
    if (server_ == nullptr) {
      return absl::UnavailableError(absl::StrCat(flag, ": cannot listen on ", address.ToString(),
                                                 "; is the address in use?"));
    }
    address_ = address;
    if (!address.is_unix()) {
      address_->port = static_cast<uint16_t>(port);
      guard_.Watch(address_->port, max_connections_);
    }
    server_->GetHealthCheckService()->SetServingStatus(std::string(kServiceName), true);
    return absl::OkStatus();
  }

  void SetNotServing() {
    if (server_) server_->GetHealthCheckService()->Shutdown();
  }

  // Shutdown blocks until the last call has ended.
  void Close() {
    if (!closed_.valid()) closed_ = std::async(std::launch::async, [this] { server_->Shutdown(); });
  }

  const std::optional<Address>& address() const { return address_; }

 private:
  const size_t max_connections_;
  ConnectionGuard& guard_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<Address> address_;
  std::future<void> closed_;  // Its destructor waits.
};

class GrpcFrontend final : public Frontend {
 public:
  explicit GrpcFrontend(const Parts& parts)
      : service_(parts),
        health_(Limits().max_connections, guard_),
        main_(parts.config.limits.max_connections, guard_) {}

  absl::Status Start(const Config& config, const TlsFiles& tls) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    ConfigureService(config, builder);
    builder.RegisterService(&service_);
    FK20_RETURN_IF_ERROR(main_.Start("--listen", config.listen, tls, builder));
    if (!config.health_listen.has_value()) return absl::OkStatus();

    grpc::ServerBuilder health_builder;
    health_builder.SetMaxReceiveMessageSize(1024);
    health_builder.SetOption(std::make_unique<WithoutPlugins>());
    health_builder.RegisterCallbackGenericService(&unimplemented_);
    return health_.Start("--health_listen", *config.health_listen, TlsFiles(), health_builder);
  }

  Address address() const override { return *main_.address(); }
  std::optional<Address> health_address() const override { return health_.address(); }

  void Tick() override {
    service_.Tick();
    guard_.Tick([&] { return service_.ListCallers(); });
  }

  void Drain(const absl::Status& reason) override {
    main_.SetNotServing();
    health_.SetNotServing();
    service_.Drain(reason);
  }

  void Close() override { main_.Close(); }

 private:
  GrpcService service_;
  grpc::CallbackGenericService unimplemented_;
  ConnectionGuard guard_;
  Listener health_;
  Listener main_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Frontend>> Frontend::Listen(Parts parts) {
  const Config& config = parts.config;
  const TlsFiles tls = parts.access.certificates ? parts.access.certificates->copy() : TlsFiles();
  auto frontend = std::make_unique<GrpcFrontend>(parts);
  FK20_RETURN_IF_ERROR(frontend->Start(config, tls));
  return frontend;
}

}  // namespace fk20
