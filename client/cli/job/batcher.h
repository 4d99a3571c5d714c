// Cuts what a job reads into tasks, runs them side by side, and writes their rows in order.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "client/cli/input/entry.h"
#include "client/cli/job/pipeline.h"
#include "client/cli/job/work.h"
#include "client/cli/output/writer.h"

namespace fk20::cli {

// One thread adds to it. Each Add blocks while too much is in flight, and the destructor waits for
// the last row.
class Batcher {
 public:
  // `stop` is requested when the writer meets an error that ends the job.
  Batcher(const Settings& settings, const Work& work, Writer& writer, std::stop_source stop);
  ~Batcher() { Flush(); }

  void Add(Event event);
  void Add(Entry entry);

  // A task of its own, for about this many blobs.
  void Add(size_t blobs, absl::AnyInvocable<absl::StatusOr<Rows>()> task);

  // With Work::block, the entries since the last call are a block, which `whole` tells to keep.
  void EndBlock(bool whole = true);

  size_t block_size() const { return block_.size(); }

  // Starts on what has been added, without waiting for a full batch.
  void Flush();

 private:
  const Work& work_;
  std::vector<Event> events_;  // With a place for each entry's row.
  std::vector<size_t> places_;
  std::vector<Entry> entries_;
  std::vector<Entry> block_;
  Pipeline<std::vector<Event>> pipeline_;
};

}  // namespace fk20::cli
