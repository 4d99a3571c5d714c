#include "server/scheduler/fair_queue.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace fk20 {
namespace {

constexpr size_t kTurnsPerBatch = 4;

size_t CostFrom(const Job& job, size_t first) {
  const std::vector<size_t>& costs = job.spec().costs;
  return std::reduce(costs.begin() + static_cast<ptrdiff_t>(first), costs.end());
}

// Moves a member to the back of its list, or takes it out if it is done.
template <typename T>
void Requeue(std::list<T>& list, typename std::list<T>::iterator member, bool done) {
  if (done) {
    list.erase(member);
  } else {
    list.splice(list.end(), list, member);
  }
}

}  // namespace

BatchKey FairQueue::next_key() const {
  return accounts_.front().lines.front().entries.front().job->spec().key;
}

void FairQueue::Push(std::shared_ptr<Job> job, absl::Time now) {
  const Sender sender = job->spec().sender;
  costs_.Add(sender, CostFrom(*job, 0));
  auto account = std::ranges::find(accounts_, sender.caller, &Account::caller);
  if (account == accounts_.end()) {
    // A newcomer is level with the least served: being away earns no credit.
    account = accounts_.insert(account, {sender.caller, empty() ? 0 : accounts_.front().served});
    PutInOrder(account);
  }
  auto line = std::ranges::find(account->lines, sender.connection, &Line::connection);
  if (line == account->lines.end()) line = account->lines.insert(line, {sender.connection});
  line->entries.push_back({.job = std::move(job), .arrival = now});
}

Batch FairQueue::Pop(size_t capacity, absl::Time now) {
  const BatchKey key = next_key();
  Batch batch;
  size_t taken = 0, items = 0;
  while (const std::optional<Turn> turn = NextTurn(key)) {
    Entry& entry = *turn->entry;
    const std::vector<size_t>& costs = entry.job->spec().costs;
    const size_t begin = entry.next, before = taken;
    for (; entry.next < costs.size() && items < key.most_items; ++entry.next, ++items) {
      const size_t with_item = taken + costs[entry.next];
      if (with_item > capacity && taken > 0) break;
      if (with_item > before + capacity / kTurnsPerBatch && entry.next > begin) break;
      if (entry.next - begin > key.most_items / kTurnsPerBatch) break;
      taken = with_item;
    }
    if (entry.next == begin) break;  // The batch is full.

    if (!batch.empty() && batch.back().job == entry.job) {
      batch.back().end = entry.next;
    } else {
      batch.push_back({entry.job, begin, entry.next, now - entry.arrival});
    }
    EndTurn(*turn, taken - before);
  }
  return batch;
}

std::optional<FairQueue::Turn> FairQueue::NextTurn(BatchKey key) {
  const auto has_key = [&](const Entry& entry) { return entry.job->spec().key == key; };
  for (auto account = accounts_.begin(); account != accounts_.end(); ++account) {
    for (auto line = account->lines.begin(); line != account->lines.end(); ++line) {
      const auto entry = std::ranges::find_if(line->entries, has_key);
      if (entry != line->entries.end()) return Turn{account, line, entry};
    }
  }
  return std::nullopt;
}

void FairQueue::EndTurn(const Turn& turn, size_t cost) {
  const auto [account, line, entry] = turn;
  costs_.Remove(entry->job->spec().sender, cost);
  account->served += cost;
  Requeue(line->entries, entry, entry->next == entry->job->spec().costs.size());
  Requeue(account->lines, line, line->entries.empty());
  if (account->lines.empty()) {
    accounts_.erase(account);
  } else {
    PutInOrder(account);
  }
}

// Behind those that have been served no more.
void FairQueue::PutInOrder(std::list<Account>::iterator account) {
  const auto is_behind = [&](const Account& other) { return other.served > account->served; };
  accounts_.splice(std::ranges::find_if(accounts_, is_behind), accounts_, account);
}

void FairQueue::Charge(Sender sender, size_t cost) {
  const auto account = std::ranges::find(accounts_, sender.caller, &Account::caller);
  if (cost == 0 || account == accounts_.end()) return;
  account->served += cost;
  PutInOrder(account);
}

void FairQueue::RemoveIf(absl::FunctionRef<bool(const Job&)> matches,
                         std::vector<std::shared_ptr<Job>>& removed) {
  const auto remove = [&](const Entry& entry) {
    if (!matches(*entry.job)) return false;
    costs_.Remove(entry.job->spec().sender, CostFrom(*entry.job, entry.next));
    removed.push_back(entry.job);
    return true;
  };
  for (Account& account : accounts_) {
    for (Line& line : account.lines) std::erase_if(line.entries, remove);
    std::erase_if(account.lines, [](const Line& line) { return line.entries.empty(); });
  }
  std::erase_if(accounts_, [](const Account& account) { return account.lines.empty(); });
}

}  // namespace fk20
