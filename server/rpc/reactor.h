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
#include "server/rpc/grpc_service.h"

namespace fk20 {

// Lives from a call's arrival until gRPC is done with it, and then deletes itself.
class Reactor final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
                      private Transport {
 public:
  Reactor(GrpcService& service, const GrpcService::Method& method,
          grpc::CallbackServerContext& context);

  // These need the service's mutex, which keeps the reactor alive.
  void Drain() { call_->Drain(); }
  // In a crowded server, a response's wait behind earlier ones counts too.
  void CancelIfStalledSince(absl::Time limit, bool crowded);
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

  absl::Status Accept();
  absl::StatusOr<Caller> Identify() const;
  std::optional<std::string_view> Metadata(const char* key) const;
  absl::Status WhyCancelled() const;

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
  const GrpcService::Method& method_;
  grpc::CallbackServerContext& context_;
  const std::string peer_;
  const absl::Time start_ = SteadyNow();
  const absl::Time deadline_;

  Caller caller_;
  Budget::Lease slot_;
  std::shared_ptr<Call> call_;  // Null if the call was refused.
  grpc::ByteBuffer input_;
  grpc::ByteBuffer output_;
  absl::Status status_;
  bool cancelled_ = false;
  bool shed_ = false;  // Guarded by the service's mutex.
  std::atomic<bool> receiving_ = false;
  Since waiting_for_caller_, response_ready_;
};

}  // namespace fk20
