#include "server/rpc/connections.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

template <typename HolderOf>
std::shared_ptr<Connection> QuietestOfTheLargestHolder(
    const std::vector<std::shared_ptr<Connection>>& all, HolderOf holder_of) {
  absl::flat_hash_map<decltype(holder_of(*all[0])), size_t> held;
  for (const auto& connection : all) ++held[holder_of(*connection)];
  return std::ranges::max(all, {}, [&](const std::shared_ptr<Connection>& connection) {
    return std::pair(held[holder_of(*connection)], ~connection->last_heard());
  });
}

}  // namespace

Connections::Connections(size_t limit, size_t reserve, size_t allowance)
    : public_calls(kSharedPublicCalls, "too many calls of health and reflection are open",
                   absl::StrCat("the limit is ", kSharedPublicCalls)),
      limit_(limit),
      reserve_(reserve),
      intake_(std::make_shared<Intake>(allowance)) {}

std::shared_ptr<Connection> Connections::Add(std::string peer, std::function<void()> hang_up) {
  std::unique_lock lock(mutex_);
  const auto connection =
      std::make_shared<Connection>(++last_id_, std::move(peer), std::move(hang_up), intake_);
  by_id_[last_id_] = connection;
  lock.unlock();
  MakeRoom();
  return connection;
}

std::shared_ptr<Connection> Connections::Find(uint64_t id) {
  const std::lock_guard lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() || found->second->closed() ? nullptr : found->second;
}

void Connections::Identify(Connection& connection, uint64_t caller) {
  if (connection.Identify(caller)) MakeRoom();
}

// It needs mutex_.
Connections::List Connections::Open() {
  std::erase_if(by_id_, [](const auto& entry) { return entry.second->closed(); });
  const auto open = std::views::values(by_id_);
  return {open.begin(), open.end()};
}

// Each change adds one stranger or one caller, so one victim is enough.
void Connections::MakeRoom() {
  std::unique_lock lock(mutex_);
  if (by_id_.size() <= limit_) return;
  List strangers, known;
  for (auto& each : Open()) (each->caller() ? known : strangers).push_back(std::move(each));
  std::shared_ptr<Connection> victim;
  if (known.size() > limit_) {
    victim = QuietestOfTheLargestHolder(known, [](const Connection& c) { return *c.caller(); });
  } else if (strangers.size() > std::max(limit_ - known.size(), reserve_)) {
    victim = QuietestOfTheLargestHolder(
        strangers, [](const Connection& c) { return std::string_view(c.host()); });
  } else {
    return;
  }
  by_id_.erase(victim->id());
  lock.unlock();
  Log(LogLevel::kWarning,
      absl::StrCat("more than ", limit_, " connections are open, so one is closed: it is from ",
                   victim->host()));
  victim->Close();
}

void Connections::Watch(const std::stop_token& stop, std::chrono::milliseconds period,
                        const std::function<void()>& look) {
  while (!stop.stop_requested()) {
    const size_t bytes = intake_->Await(stop, period);
    look();
    intake_->Seen(bytes);
    std::unique_lock lock(mutex_);
    const List open = Open();
    lock.unlock();
    for (const auto& connection : open) connection->Resume();
  }
}

void Connections::Tick() {
  std::unique_lock lock(mutex_);
  const List open = Open();
  lock.unlock();
  size_t refused = 0;
  std::vector<std::pair<size_t, Connection*>> deaf;
  for (const auto& connection : open) {
    connection->Tick();
    const size_t count = connection->refused_calls;
    if (count > 0) deaf.emplace_back(count, connection.get());
    refused += count;
  }
  std::ranges::sort(deaf);
  for (; refused > kMostRefusedCalls; deaf.pop_back()) {
    Log(LogLevel::kWarning,
        absl::StrCat("refusals are not being read, so a connection is closed: it is from ",
                     deaf.back().second->host()));
    deaf.back().second->Close();
    refused -= deaf.back().first;
  }
}

}  // namespace fk20
