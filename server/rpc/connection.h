// What one connection has sent, and whose it is. Any thread may use it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/functional/any_invocable.h"
#include "server/rpc/intake.h"

namespace fk20 {

// A connection is a stranger's until it has carried a call that the server knew the caller of.
class Connection {
 public:
  // A stranger is read from only while it has credit, which each tick adds and none can save up.
  // A call takes far longer than its bytes do, so it counts for more.
  static constexpr size_t kStrangerBytesPerTick = 64 << 10, kBytesPerStrangerCall = 2 << 10;
  // The calls without a token that it may have open, whatever others do. A client has one, to
  // watch the server's health.
  static constexpr int kOwnPublicCalls = 2;

  // `peer` ends in a colon and its port. `hang_up` closes the socket. A caller is read from while
  // the port's `intake` is open.
  Connection(uint64_t id, std::string peer, std::function<void()> hang_up,
             std::shared_ptr<Intake> intake);

  uint64_t id() const { return id_; }
  const std::string& peer() const { return peer_; }
  const std::string& host() const { return host_; }

  // For the socket's side. If it may not read yet, `read` runs once it may, or once it has closed.
  bool MayRead() const;
  void WhenMayRead(absl::AnyInvocable<void()> read);
  void OnRead(size_t bytes);
  void OnCall() { spent_ += kBytesPerStrangerCall; }

  void Close();
  bool closed() const { return closed_; }

  // The first caller keeps it. True if it was a stranger's.
  bool Identify(uint64_t caller);
  std::optional<uint64_t> caller() const;

  void Tick();
  void Resume() { Release(std::unique_lock(mutex_)); }

  uint64_t received() const { return received_; }
  // Of two connections, the one that has been silent for longer has the lower value.
  uint64_t last_heard() const { return last_heard_; }

  // gRPC hands over a request only when it is whole, and says nothing of one that is on its way. So
  // what has been received, and has not been settled as a request or given up, is being held. What
  // is past `at_most` cannot be, and so has been thrown away.
  void Settle(size_t bytes);
  size_t Unsettled(size_t at_most);

  bool TakeOwnPlace();
  void ReturnOwnPlace() { ++own_places_; }

  // Calls that were refused, and that gRPC holds until the peer has taken the answer.
  std::atomic<size_t> refused_calls = 0;

 private:
  void Release(std::unique_lock<std::mutex> lock);

  const uint64_t id_;
  const std::string peer_, host_;
  const std::function<void()> hang_up_;
  const std::shared_ptr<Intake> intake_;
  std::atomic<uint64_t> received_ = 0, last_heard_;
  std::atomic<uint64_t> spent_ = 0, granted_ = kStrangerBytesPerTick;
  std::atomic<bool> closed_ = false, is_identified_ = false;
  std::atomic<int> own_places_ = kOwnPublicCalls;

  mutable std::mutex mutex_;  // Guards the rest.
  std::optional<uint64_t> caller_;
  uint64_t settled_ = 0;
  absl::AnyInvocable<void()> waiting_read_;
};

}  // namespace fk20
