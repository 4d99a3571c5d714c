#include "server/scheduler/shares.h"

namespace fk20 {
namespace {

using Amounts = std::unordered_map<uint64_t, size_t>;

size_t Find(const Amounts& amounts, uint64_t holder) {
  const auto found = amounts.find(holder);
  return found == amounts.end() ? 0 : found->second;
}

void Subtract(Amounts& amounts, uint64_t holder, size_t amount) {
  if ((amounts[holder] -= amount) == 0) amounts.erase(holder);
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  total += other.total;
  by_caller += other.by_caller;
  by_connection += other.by_connection;
  return *this;
}

bool Usage::FitsReserve(size_t amount, Priority priority, size_t limit) const {
  const size_t half = limit / 8;
  const size_t for_connections =
      limit + half * (kPriorities.size() - Rank(priority)) / kPriorities.size();
  const auto leaves_as_much = [&](size_t held, size_t ceiling) {
    return (total + amount) + (held + amount) <= ceiling;
  };
  return leaves_as_much(by_connection, for_connections) ||
         leaves_as_much(by_caller, for_connections + half);
}

void Holdings::Add(Sender sender, size_t amount) {
  if (amount == 0) return;
  total_ += amount;
  by_caller_[sender.caller] += amount;
  by_connection_[sender.connection] += amount;
}

void Holdings::Remove(Sender sender, size_t amount) {
  total_ -= amount;
  Subtract(by_caller_, sender.caller, amount);
  Subtract(by_connection_, sender.connection, amount);
}

Usage Holdings::UsageOf(Sender sender) const {
  return {total_, Find(by_caller_, sender.caller), Find(by_connection_, sender.connection)};
}

}  // namespace fk20
