#include "server/rpc/connection.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace fk20 {
namespace {

uint64_t Moment() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

}  // namespace

Connection::Connection(uint64_t id, std::string peer, std::function<void()> hang_up,
                       std::shared_ptr<Intake> intake)
    : id_(id),
      peer_(std::move(peer)),
      host_(peer_.substr(0, peer_.rfind(':'))),
      hang_up_(std::move(hang_up)),
      intake_(std::move(intake)),
      last_heard_(Moment()) {}

bool Connection::MayRead() const {
  return closed_ || (is_identified_ ? intake_->IsOpen() : spent_ < granted_);
}

void Connection::WhenMayRead(absl::AnyInvocable<void()> read) {
  std::unique_lock lock(mutex_);
  waiting_read_ = std::move(read);
  Release(std::move(lock));
}

void Connection::OnRead(size_t bytes) {
  received_ += bytes;
  spent_ += bytes;
  last_heard_ = Moment();
  intake_->OnRead(bytes);
}

void Connection::Close() {
  if (closed_.exchange(true)) return;
  hang_up_();
  Resume();
}

bool Connection::Identify(uint64_t caller) {
  if (is_identified_) return false;
  std::unique_lock lock(mutex_);
  if (is_identified_.exchange(true)) return false;
  caller_ = caller;
  Release(std::move(lock));
  return true;
}

std::optional<uint64_t> Connection::caller() const {
  const std::lock_guard lock(mutex_);
  return caller_;
}

void Connection::Tick() {
  granted_ = std::min(granted_.load(), spent_.load()) + kStrangerBytesPerTick;
  Resume();
}

void Connection::Release(std::unique_lock<std::mutex> lock) {
  if (!waiting_read_ || !MayRead()) return;
  absl::AnyInvocable<void()> read = std::exchange(waiting_read_, nullptr);
  lock.unlock();
  read();
}

void Connection::Settle(size_t bytes) {
  const std::lock_guard lock(mutex_);
  // With more than enough for headers, frames and TLS records, or those would add up.
  settled_ = std::min<uint64_t>(settled_ + bytes + bytes / 128 + 1024, received_);
}

size_t Connection::Unsettled(size_t at_most) {
  const std::lock_guard lock(mutex_);
  const uint64_t received = received_;
  const size_t bytes = std::min<uint64_t>(received - settled_, at_most);
  settled_ = received - bytes;
  return bytes;
}

bool Connection::TakeOwnPlace() {
  for (int left = own_places_; left > 0;) {
    if (own_places_.compare_exchange_weak(left, left - 1)) return true;
  }
  return false;
}

}  // namespace fk20
