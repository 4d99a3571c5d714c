// What a job's reading, of files or of slots, gives to the batcher.
#pragma once

#include <stop_token>
#include <string>

#include "client/cli/job/batcher.h"
#include "client/cli/job/result_paths.h"

namespace fk20::cli {

class Beacon;
class CommitmentLists;

// Errors go to the writer in their turn, so its methods fail only to stop the reading.
class Feed {
 public:
  Feed(const Settings& settings, const Work& work, Writer& writer, std::stop_source stop,
       ResultPaths& results)
      : settings(settings),
        work(work),
        writer(writer),
        stop(stop.get_token()),
        results(results),
        batcher(settings, work, writer, stop) {}

  absl::Status Proceed() const;
  bool EndsJob(const absl::Status& error) const;
  absl::Status Report(absl::Status error);
  void Warn(std::string text) { batcher.Add(Warning{std::move(text)}); }
  void Add(Entry entry);
  absl::Status Add(absl::StatusOr<ColumnBlock> block);

  const Settings& settings;
  const Work& work;
  Writer& writer;
  const std::stop_token stop;
  ResultPaths& results;
  Batcher batcher;

 private:
  bool failed_ = false;
};

void ReadFiles(std::span<const File> files, CommitmentLists& lists, Feed& feed);
void ReadSlots(Beacon& beacon, Feed& feed);

}  // namespace fk20::cli
