// One call, between gRPC and the Call that serves it. Part of the frontend.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/rpc/call.h"
#include "server/rpc/connections.h"
#include "server/rpc/grpc_service.h"

namespace fk20 {

// Lives from a call's arrival until gRPC is done with it, and then deletes itself.
class Reactor final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
                      private Transport {
 public:
  // A call of the service.
  Reactor(GrpcService& service, Connections& connections, grpc::CallbackServerContext& context,
          const GrpcService::Method& method);
  // Any other, which needs no token.
  Reactor(GrpcService& service, Connections& connections, grpc::CallbackServerContext& context,
          std::string_view path, bool with_reflection);

  // These need the service's mutex, which keeps the reactor alive.
  bool is_public() const { return method_ == nullptr; }
  void Drain() { call_->Drain(); }
  // In a crowded server, a response's wait behind earlier ones counts too.
  void CancelIfStalledSince(absl::Time limit, bool crowded);
  void ShedIfOverfed();
  MemoryGuard::OpenCall Describe() const;
  void Shed(const absl::Status& reason);

 private:
  // A time that any thread may read.
  class Since {
   public:
    void Set(absl::Time time) { nanoseconds_ = absl::ToUnixNanos(time); }
    void Clear() { Set(absl::InfiniteFuture()); }
    bool IsBefore(absl::Time time) const { return nanoseconds_ < absl::ToUnixNanos(time); }

   private:
    std::atomic<int64_t> nanoseconds_ = INT64_MAX;
  };

  Reactor(GrpcService& service, Connections& connections, grpc::CallbackServerContext& context);

  void Begin(const absl::Status& accepted);
  absl::Status Accept(Connections& connections);
  absl::Status AcceptPublic(Connections& connections, std::string_view path, bool with_reflection);
  bool MayIdle() const { return method_ != nullptr && method_->is_stream; }
  absl::StatusOr<Caller> Identify() const;
  std::optional<std::string_view> Metadata(const char* key) const;
  absl::Status WhyCancelled() const;
  void Record();

  // Transport.
  void Read() override;
  void Write(absl::Cord message, absl::Time ready) override;
  void WriteAndFinish(absl::Cord message) override;
  void Finish(const absl::Status& status) override;

  // ServerBidiReactor.
  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  GrpcService& service_;
  const Frontend::Parts& parts_;
  grpc::CallbackServerContext& context_;
  const std::shared_ptr<Connection> connection_;  // Null if it has closed already.
  const absl::Time start_ = SteadyNow();
  const absl::Time deadline_;

  const GrpcService::Method* method_ = nullptr;
  Caller caller_;
  Account* account_ = nullptr;  // Null for a public call.
  Budget::Lease slot_;
  bool has_own_place_ = false;    // A public call has this, or else a slot.
  uint64_t received_before_ = 0;  // By its connection.
  std::shared_ptr<Call> call_;    // Null if the call was refused.
  grpc::ByteBuffer input_;
  grpc::ByteBuffer output_;
  absl::Status status_;
  bool cancelled_ = false;
  bool shed_ = false;  // Guarded by the service's mutex.
  std::atomic<bool> receiving_ = false;
  std::atomic<bool> sealed_ = false;  // The caller can send no more.
  Since waiting_for_caller_, response_ready_;
};

}  // namespace fk20
