#include "server/rpc/port.h"

#include <grpc/event_engine/slice_buffer.h>
#include <grpc/impl/channel_arg_names.h>
#include <netdb.h>
#include <sys/un.h>

#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

namespace io = grpc_event_engine::experimental;
using Endpoint = io::EventEngine::Endpoint;
using SocketAddress = io::EventEngine::ResolvedAddress;
using Callback = absl::AnyInvocable<void(absl::Status)>;

SocketAddress UnixAddress(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  return {reinterpret_cast<const sockaddr*>(&address), sizeof(address)};
}

std::string PeerName(const SocketAddress& address) {
  if (address.address()->sa_family == AF_UNIX) return "unix:";
  char text[NI_MAXHOST] = {}, port[NI_MAXSERV] = {};
  getnameinfo(address.address(), address.size(), text, sizeof(text), port, sizeof(port),
              NI_NUMERICHOST | NI_NUMERICSERV);
  const std::string_view host = absl::StripPrefix(text, "::ffff:");
  return host.find(':') == host.npos ? absl::StrCat("ipv4:", host, ":", port)
                                     : absl::StrCat("ipv6:[", host, "]:", port);
}

std::vector<SocketAddress> Resolve(const Address& address) {
  if (address.is_unix()) return {UnixAddress(address.path)};
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.host, "["), "]"));
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), absl::StrCat(address.port).c_str(), &hints, &first) != 0) return {};
  std::vector<SocketAddress> found;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    found.emplace_back(each->ai_addr, each->ai_addrlen);
  }
  freeaddrinfo(first);
  return found;
}

// The real endpoint, until it is closed. Destroying one is what ends its reads and writes.
class Socket {
 public:
  explicit Socket(std::unique_ptr<Endpoint> endpoint) : endpoint_(std::move(endpoint)) {}

  std::shared_ptr<Endpoint> Get() {
    const std::lock_guard lock(mutex_);
    return endpoint_;
  }

  void Close() {
    std::shared_ptr<Endpoint> last;
    const std::lock_guard lock(mutex_);
    last.swap(endpoint_);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Endpoint> endpoint_;  // Guarded by mutex_.
};

// To gRPC its peer is a Unix socket whose path is the connection's id, so that a call can be traced
// to its connection whatever its real address is, and however gRPC spells one.
class MeteredEndpoint final : public Endpoint {
 public:
  MeteredEndpoint(std::shared_ptr<io::EventEngine> engine, std::unique_ptr<Endpoint> real,
                  Connections& connections)
      : local_(real->GetLocalAddress()), telemetry_(real->GetTelemetryInfo()) {
    std::string peer = PeerName(real->GetPeerAddress());
    const auto socket = std::make_shared<Socket>(std::move(real));
    parts_ = {std::move(engine), socket,
              connections.Add(std::move(peer), [socket] { socket->Close(); })};
    peer_ = UnixAddress(absl::StrCat(parts_.connection->id()));
  }

  ~MeteredEndpoint() override { parts_.connection->Close(); }

  bool closed() const { return parts_.connection->closed(); }

  bool Read(Callback on_read, io::SliceBuffer* buffer, ReadArgs args) override {
    if (parts_.connection->MayRead())
      return parts_.Read(std::move(on_read), buffer, std::move(args));
    parts_.connection->WhenMayRead(
        [parts = parts_, buffer, done = std::make_shared<Callback>(std::move(on_read))] {
          parts.engine->Run([parts, buffer, done] {
            const auto forward = [done](const absl::Status& status) { (*done)(status); };
            if (parts.Read(forward, buffer, ReadArgs())) forward(absl::OkStatus());
          });
        });
    return false;
  }

  bool Write(Callback on_writable, io::SliceBuffer* data, WriteArgs args) override {
    const std::shared_ptr<Endpoint> real = parts_.socket->Get();
    if (!real) return parts_.Fail(std::move(on_writable));
    return real->Write(std::move(on_writable), data, std::move(args));
  }

  const SocketAddress& GetPeerAddress() const override { return peer_; }
  const SocketAddress& GetLocalAddress() const override { return local_; }
  std::shared_ptr<TelemetryInfo> GetTelemetryInfo() const override { return telemetry_; }

 private:
  // What a read needs, which may outlive the endpoint. As in gRPC, true means that it is done, and
  // that the callback will not run.
  struct Parts {
    std::shared_ptr<io::EventEngine> engine;
    std::shared_ptr<Socket> socket;
    std::shared_ptr<Connection> connection;

    bool Fail(Callback done) const {
      engine->Run([done = std::move(done)]() mutable {
        done(absl::UnavailableError("the connection was closed"));
      });
      return false;
    }

    bool Read(Callback done, io::SliceBuffer* buffer, ReadArgs args) const {
      const std::shared_ptr<Endpoint> real = socket->Get();
      if (!real) return Fail(std::move(done));
      auto counted = [connection = connection, buffer,
                      done = std::move(done)](const absl::Status& status) mutable {
        if (status.ok()) connection->OnRead(buffer->Length());
        done(status);
      };
      const std::shared_ptr<Connection> own = connection;  // The callback may destroy all this.
      if (!real->Read(std::move(counted), buffer, std::move(args))) return false;
      own->OnRead(buffer->Length());
      return true;
    }
  };

  const SocketAddress local_;
  const std::shared_ptr<TelemetryInfo> telemetry_;
  SocketAddress peer_;
  Parts parts_;
};

class SocketOptions final : public io::EndpointConfig {
 public:
  explicit SocketOptions(const grpc::ResourceQuota& quota) : quota_(quota) {}

  // With gRPC's default, a second server on the port would silently take half of the callers.
  std::optional<int> GetInt(std::string_view key) const override {
    return key == GRPC_ARG_ALLOW_REUSEPORT ? std::optional(0) : std::nullopt;
  }
  std::optional<std::string_view> GetString(std::string_view) const override {
    return std::nullopt;
  }
  void* GetVoidPointer(std::string_view key) const override {
    return key == GRPC_ARG_RESOURCE_QUOTA ? quota_.c_resource_quota() : nullptr;
  }

 private:
  const grpc::ResourceQuota& quota_;
};

// A listener must have one, though its sockets take their buffers from the quota.
class PlainAllocators final : public io::MemoryAllocatorFactory {
  class Plain final : public io::internal::MemoryAllocatorImpl {
    size_t Reserve(io::MemoryRequest request) override { return request.max(); }
    grpc_slice MakeSlice(io::MemoryRequest request) override {
      return grpc_slice_malloc(request.max());
    }
    void Release(size_t) override {}
    void Shutdown() override {}
  };

  io::MemoryAllocator CreateMemoryAllocator(std::string_view) override {
    return io::MemoryAllocator(std::make_shared<Plain>());
  }
};

}  // namespace

uint64_t ConnectionIdOf(std::string_view peer) {
  uint64_t id = 0;
  return absl::SimpleAtoi(peer.substr(peer.find_last_not_of("0123456789") + 1), &id) ? id : 0;
}

absl::StatusOr<std::unique_ptr<Port>> Port::Open(const Address& address,
                                                 const grpc::ResourceQuota& quota,
                                                 Connections& connections,
                                                 grpc::experimental::PassiveListener& server) {
  // gRPC replaces a Unix socket without asking whether it is in use.
  if (address.IsLiveUnixSocket()) return absl::AlreadyExistsError("a process listens there");
  std::unique_ptr<Port> port(new Port(address));
  port->engine_ = io::GetDefaultEventEngine();
  auto on_accept = [&connections, &server, engine = port->engine_](std::unique_ptr<Endpoint> real,
                                                                   io::MemoryAllocator) {
    auto endpoint = std::make_unique<MeteredEndpoint>(engine, std::move(real), connections);
    if (!endpoint->closed()) server.AcceptConnectedEndpoint(std::move(endpoint)).IgnoreError();
  };
  std::promise<void> stopped;
  port->has_stopped_ = stopped.get_future();
  FK20_ASSIGN_OR_RETURN(
      port->listener_,
      port->engine_->CreateListener(
          on_accept,
          [stopped = std::move(stopped)](const absl::Status&) mutable { stopped.set_value(); },
          SocketOptions(quota), std::make_unique<PlainAllocators>()));

  // A name may have addresses of a family that this host lacks.
  absl::StatusOr<int> number = absl::NotFoundError("the name has no address");
  for (const SocketAddress& each : Resolve(address)) {
    absl::StatusOr<int> bound = port->listener_->Bind(each);
    if (!number.ok()) number = std::move(bound);
  }
  FK20_RETURN_IF_ERROR(number.status());
  if (!address.is_unix()) port->address_.port = static_cast<uint16_t>(*number);
  FK20_RETURN_IF_ERROR(port->listener_->Start());
  return port;
}

Port::~Port() {
  if (listener_ == nullptr) return;
  listener_.reset();
  has_stopped_.wait();
}

}  // namespace fk20
