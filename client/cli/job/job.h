// A command's pass over its files or its slots, in constant memory. One thread reads, and leaves
// the decoding of blobs and the calls to a task for each batch; another writes their rows in order.
#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/beacon/beacon.h"
#include "client/cli/flags/settings.h"
#include "client/cli/input/files.h"
#include "client/cli/job/clients.h"
#include "client/cli/job/work.h"
#include "client/cli/output/writer.h"

namespace fk20::cli {

// Without --keep_going, a missing argument is refused here, before any work.
absl::StatusOr<std::vector<File>> FindInputs(const Settings& settings);

// Unknown if one is a pipe.
std::optional<uint64_t> TotalSize(std::span<const File> files);

class Job {
 public:
  // Finds the files or the slots, and opens the output.
  static absl::StatusOr<std::unique_ptr<Job>> Start(const Settings& settings);

  const Settings& settings() const { return settings_; }
  Clients& clients() { return *clients_; }
  const Writer& writer() const { return *writer_; }

  // The flags' options, for calls that end when an error ends the job.
  client::CallOptions call_options() const;

  // For Work::summary: "Proved 6 blobs in 1.200 s on this CPU."
  std::function<std::string(const Tally&)> Summary(std::string verb);

  // Returns the worst result.
  absl::Status Run(const Work& work);

 private:
  explicit Job(const Settings& settings) : settings_(settings) {}

  const Settings& settings_;
  std::vector<File> files_;
  std::unique_ptr<Beacon> beacon_;  // In their place.
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<Clients> clients_;
  std::stop_source stop_;
};

}  // namespace fk20::cli
