#include "client/cli/job/feed.h"

#include "client/cli/output/false_claim.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

absl::Status Feed::Proceed() const {
  return stop.stop_requested() || failed_ ? absl::CancelledError() : absl::OkStatus();
}

bool Feed::EndsJob(const absl::Status& error) const {
  return !error.ok() &&
         !(settings.keep_going && (absl::IsInvalidArgument(error) || IsFalseClaim(error)));
}

absl::Status Feed::Report(absl::Status error) {
  if (error.ok() || !Proceed().ok()) return Proceed();
  failed_ = EndsJob(error);
  batcher.Add(Event(absl::StatusOr<Row>(std::move(error))));
  return Proceed();
}

void Feed::Add(Entry entry) {
  writer.CountRead(0, 1);
  batcher.Add(std::move(entry));
}

absl::Status Feed::Add(absl::StatusOr<ColumnBlock> block) {
  const size_t blobs = block.ok() ? block->columns[0].blobs() : 0;
  writer.CountRead(0, blobs);
  batcher.Add(blobs, [&work = work, block = std::move(block)]() -> absl::StatusOr<Rows> {
    FK20_RETURN_IF_ERROR(block.status());
    return work.columns(*block);
  });
  return Proceed();
}

}  // namespace fk20::cli
