#include "server/rpc/frontend.h"

#include <grpc/grpc.h>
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
#include "server/rpc/grpc_service.h"
#include "server/rpc/port.h"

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

// gRPC's reflection is linked only for its descriptors, but adds itself to every server.
class WithoutPlugins final : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments*) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

void ConfigureConnections(size_t max_calls, grpc::ServerBuilder& builder) {
  builder.SetOption(std::make_unique<WithoutPlugins>());
  // It is above what the budgets and their reserves allow, since a refusal names its cause, and a
  // client that meets this limit only waits.
  const size_t streams = 2 * (max_calls + Connections::kSharedPublicCalls);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             static_cast<int>(std::min<size_t>(streams, INT_MAX)));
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
  builder.SetMaxReceiveMessageSize(static_cast<int>(config.limits.MaxRequestBytes()));
  if (config.max_connection_age != absl::InfiniteDuration()) {
    const int64_t age = absl::ToInt64Milliseconds(config.max_connection_age);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               static_cast<int>(std::min<int64_t>(age, INT_MAX)));
  }
}

// A gRPC server, and the port that feeds it.
class Listener {
 public:
  ~Listener() {
    if (server_ == nullptr) return;
    Close();
    // Replies that have left their calls get a moment to reach the socket.
    if (closed_.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
      grpc_server_cancel_all_calls(server_->c_server());
    }
  }

  absl::Status Start(std::string_view flag, const Address& address, const TlsFiles& tls,
                     const grpc::ResourceQuota& quota, Connections& connections,
                     grpc::ServerBuilder& builder) {
    builder.SetResourceQuota(quota);
    builder.experimental().AddPassiveListener(Credentials(tls), door_);
    server_ = builder.BuildAndStart();
    if (server_ != nullptr)
      port_ = Port::Open(address, quota, connections, *door_).value_or(nullptr);
    if (port_ == nullptr) {
      return absl::UnavailableError(absl::StrCat(flag, ": cannot listen on ", address.ToString(),
                                                 "; is the address in use?"));
    }
    address_ = port_->address();
    return absl::OkStatus();
  }

  // Shutdown blocks until the last call has ended.
  void Close() {
    port_.reset();
    if (!closed_.valid()) closed_ = std::async(std::launch::async, [this] { server_->Shutdown(); });
  }

  const std::optional<Address>& address() const { return address_; }

 private:
  std::unique_ptr<grpc::experimental::PassiveListener> door_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Port> port_;
  std::optional<Address> address_;
  std::future<void> closed_;  // Its destructor waits.
};

class GrpcFrontend final : public Frontend {
 public:
  explicit GrpcFrontend(const Parts& parts)
      : connections_(parts.ports.connections, parts.ports.reserve,
                     MemoryGuard::Allowance(parts.config.limits)),
        health_connections_(parts.ports.health_connections, 0),
        service_(parts, connections_),
        public_(service_, connections_, /*with_reflection=*/true),
        health_only_(service_, health_connections_, /*with_reflection=*/false) {}

  absl::Status Start(const Config& config, const TlsFiles& tls) {
    // The guards keep the bound, and this is only a backstop: gRPC counts more than is resident,
    // and throttles every caller once half of its quota is used.
    quota_.Resize(4 * config.limits.MemoryBound());
    grpc::ServerBuilder builder;
    ConfigureConnections(config.limits.max_calls, builder);
    ConfigureService(config, builder);
    builder.RegisterService(&service_).RegisterCallbackGenericService(&public_);
    FK20_RETURN_IF_ERROR(
        main_.Start("--listen", config.listen, tls, quota_, connections_, builder));
    if (!config.health_listen.has_value()) return absl::OkStatus();

    grpc::ServerBuilder health_builder;
    ConfigureConnections(0, health_builder);
    health_builder.RegisterCallbackGenericService(&health_only_);
    return health_.Start("--health_listen", *config.health_listen, TlsFiles(), quota_,
                         health_connections_, health_builder);
  }

  Address address() const override { return *main_.address(); }
  std::optional<Address> health_address() const override { return health_.address(); }

  // A stranger's calls are ended before more is read for them.
  void Tick() override {
    service_.Tick();
    connections_.Tick();
    health_connections_.Tick();
  }

  void Drain(const absl::Status& reason) override { service_.Drain(reason); }
  void Close() override { main_.Close(); }

 private:
  grpc::ResourceQuota quota_{"fk20d"};
  Connections connections_, health_connections_;
  GrpcService service_;
  PublicService public_, health_only_;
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
