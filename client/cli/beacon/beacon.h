// The slots of --slots, from the nodes of --beacon. Any thread may fetch.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/beacon/node.h"
#include "client/cli/flags/settings.h"
#include "client/cli/input/entry.h"

namespace fk20::cli {

struct Slot {
  uint64_t number = 0;
  absl::Status status;  // It names the slot.
  std::vector<std::string> warnings;
  bool has_block = false;
  // If the block has blobs, one of these: all of them, each with the block's commitment as its
  // claim, or at least half of its columns, which have been found true.
  std::vector<Entry> blobs;
  std::optional<ColumnBlock> columns;
};

// Gives a verdict for each column.
using ColumnJudge =
    std::function<absl::StatusOr<std::vector<Verdict>>(std::span<const formats::Column>)>;

// The nodes are asked in their order, until one has what is wanted. One that is out of service is
// left alone for a while, and ends the job only if the others cannot make up for it.
class Beacon {
 public:
  // Asks each node for its head.
  static absl::StatusOr<std::unique_ptr<Beacon>> Open(const Settings& settings);

  uint64_t first_slot() const { return first_; }
  uint64_t slot_count() const { return last_ - first_ + 1; }
  std::vector<std::string> TakeWarnings() { return std::move(opening_.warnings); }

  // With a `judge`, it asks for blobs only if there are too few columns.
  Slot Fetch(uint64_t number, const ColumnJudge& judge);

  // Ends the fetches that are under way.
  void Stop() { stop_.request_stop(); }
  bool stopped() const { return stop_.stop_requested(); }

 private:
  struct Source {
    std::unique_ptr<Node> node;
    std::optional<uint64_t> head;
    absl::Status outage;  // With the next, guarded by mutex_.
    absl::Time retry_at = absl::InfinitePast();
  };

  Beacon() = default;

  absl::Status Ask(Source& source, Slot& slot, absl::FunctionRef<absl::Status(Node&)> request);
  absl::Status FindHeads();
  absl::Status FindRange(const SlotRange& slots);
  absl::StatusOr<formats::Commitments> FindBlock(const std::string& id, Slot& slot);
  absl::Status FindBlobs(const formats::Commitments& block, Slot& slot);
  absl::Status GatherColumns(const formats::Commitments& block, const ColumnJudge& judge,
                             Slot& slot);
  absl::Status Fill(Slot& slot, const ColumnJudge& judge);

  std::stop_source stop_;
  std::mutex mutex_;
  std::vector<Source> sources_;
  std::optional<uint64_t> head_;  // The latest of theirs.
  uint64_t first_ = 0;
  uint64_t last_ = 0;
  Slot opening_;  // For the warnings of Open.
};

}  // namespace fk20::cli
