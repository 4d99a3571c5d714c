// The part of feed.h that reads from beacon nodes.
#include "absl/strings/str_cat.h"
#include "client/cli/beacon/beacon.h"
#include "client/cli/job/feed.h"
#include "client/cli/job/pipeline.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

// The API says "not found" of a slot that was missed, and also of one that a node has never synced
// or has pruned. A chain seldom misses this many in a row.
constexpr uint64_t kSuspectGap = 32;

class SlotPass {
 public:
  explicit SlotPass(Feed& feed) : feed_(feed) {}

  absl::Status Take(Slot slot) {
    FK20_RETURN_IF_ERROR(feed_.Proceed());
    feed_.writer.CountRead(1, 0);
    for (std::string& warning : slot.warnings) feed_.Warn(std::move(warning));
    if (slot.status.ok() && !slot.has_block) {
      gap_first_ = gap_++ == 0 ? slot.number : gap_first_;
      gap_last_ = slot.number;
      return absl::OkStatus();
    }
    EndGap();
    if (!slot.status.ok()) return feed_.Report(slot.status);
    // A slot without blobs has no result, so a resumed run asks for it again.
    if (slot.blobs.empty() && !slot.columns) return absl::OkStatus();

    const bool to_folder = feed_.results.enabled();
    if (to_folder) feed_.batcher.Add(BeginResult{feed_.results.Of(absl::StrCat(slot.number))});
    if (slot.columns) FK20_RETURN_IF_ERROR(feed_.Add(*std::move(slot.columns)));
    for (Entry& entry : slot.blobs) feed_.Add(std::move(entry));
    feed_.batcher.EndBlock();
    if (to_folder) feed_.batcher.Add(EndResult{});
    return absl::OkStatus();
  }

  void EndGap(uint64_t suspect = kSuspectGap) {
    const uint64_t gap = std::exchange(gap_, 0);
    if (gap == 0 || gap < suspect) return;
    feed_.Warn(absl::StrCat("slots ", gap_first_, " to ", gap_last_,
                            " have no block: they were missed, or the node does not keep them"));
  }

 private:
  Feed& feed_;
  uint64_t gap_ = 0, gap_first_ = 0, gap_last_ = 0;
};

}  // namespace

void ReadSlots(Beacon& beacon, Feed& feed) {
  for (std::string& warning : beacon.TakeWarnings()) feed.Warn(std::move(warning));
  const std::stop_callback on_stop(feed.stop, [&] { beacon.Stop(); });
  SlotPass pass(feed);
  {
    Pipeline<Slot> fetches(feed.settings.beacon_requests, [&](Slot slot) {
      if (!pass.Take(std::move(slot)).ok()) beacon.Stop();
    });
    for (uint64_t i = 0; i < beacon.slot_count() && !beacon.stopped(); ++i) {
      const uint64_t number = beacon.first_slot() + i;
      if (feed.results.Skip(absl::StrCat(number))) {
        feed.writer.CountRead(1, 0);
      } else {
        fetches.Add(1, [&, number] { return beacon.Fetch(number, feed.work.judge_columns); });
      }
    }
  }
  pass.EndGap(std::min(kSuspectGap, beacon.slot_count()));
}

}  // namespace fk20::cli
