// Puts a job's rows where the flags say, and keeps the score.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "client/cli/flags/settings.h"
#include "client/cli/input/entry.h"
#include "client/cli/output/complaints.h"
#include "client/cli/output/output.h"
#include "client/cli/output/progress.h"

namespace fk20::cli {

// With --output_dir, these two enclose the rows of each result. One that has an error is dropped.
struct BeginResult {
  std::string path;
};
struct EndResult {
  bool keep = true;
};
struct Warning {
  std::string text;
};
using Event = std::variant<absl::StatusOr<Row>, BeginResult, EndResult, Warning>;

struct Tally {
  uint64_t blobs = 0;
  uint64_t columns = 0;
  uint64_t faults = 0;  // Rows that report something false.
  uint64_t errors = 0;  // Those that --keep_going went past.
  absl::Duration elapsed;

  // "6 blobs in 1.200 s".
  std::string ToString() const;
};

// One thread at a time may use it, and any may count what is read.
class Writer {
 public:
  // `total_bytes` is for the progress bar. A job that reads from nodes counts slots for bytes.
  static absl::StatusOr<std::unique_ptr<Writer>> Open(const Settings& settings,
                                                      std::optional<uint64_t> total_bytes);

  void CountRead(uint64_t bytes, uint64_t blobs);
  absl::Status ExpectBinary() const;

  // An error ends the job, and is also what Finish returns. Later events are dropped.
  absl::Status Take(Event event);

  // Makes the output appear, and returns the job's worst result. `summarise` gives the last line of
  // a summary; it is not called if standard output is for a program, or if an error ended the job.
  absl::Status Finish(const std::function<std::string(const Tally&)>& summarise);

 private:
  Writer(const Settings& settings, std::optional<uint64_t> total_bytes)
      : settings_(settings), total_bytes_(total_bytes) {}

  bool to_folder() const { return !settings_.output_dir.empty(); }
  bool in_list() const;
  absl::Status Handle(const absl::StatusOr<Row>& row);
  absl::Status Handle(const BeginResult& begin);
  absl::Status Handle(const EndResult& end);
  absl::Status Handle(const Warning& warning);
  absl::Status Report(const absl::Status& error);
  absl::Status Write(const Row& row);
  absl::Status CloseList();
  absl::Status AwaitCommits(size_t most_left);
  absl::Status Verdict() const;

  const Settings& settings_;
  const std::optional<uint64_t> total_bytes_;
  const absl::Time start_ = absl::Now();
  std::atomic<uint64_t> bytes_read_ = 0;
  std::atomic<uint64_t> blobs_read_ = 0;
  Progress progress_;
  Complaints complaints_;

  std::unique_ptr<Output> output_;  // Null between results, and once one has failed.
  bool has_rows_ = false;
  std::deque<std::future<absl::Status>> commits_;

  Tally tally_;
  std::string first_fault_;
  absl::Status last_error_;
  bool had_bad_input_ = false;
  absl::Status fatal_;
};

}  // namespace fk20::cli
