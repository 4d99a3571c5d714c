// A command's pass over its files, in constant memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/files.h"
#include "client/cli/progress.h"
#include "client/cli/settings.h"
#include "client/formats/reader.h"

namespace fk20::cli {

// A blob, and where it was read.
struct Entry {
  std::string file;  // As messages show it.
  size_t index = 0;  // Among the file's blobs.
  formats::Record record;

  std::string Place() const;

  // Makes an error name this blob.
  absl::Status Blame(const absl::Status& status) const;
};

class Job {
 public:
  // Finds the files and opens the output.
  static absl::StatusOr<std::unique_ptr<Job>> Start(const Settings& settings);

  size_t file_count() const { return files_.paths.size(); }

  absl::Status ForEachFile(
      const std::function<absl::Status(const std::string& name, formats::Input&)>& visit);
  absl::Status ForEachBlob(bool with_claims, const std::function<absl::Status(Entry)>& visit);

  // Turns a batch, all of one cell size, into a row of output for each blob. Several run at once.
  using Work = std::function<absl::StatusOr<std::vector<std::string>>(std::span<const Entry>)>;

  // Writes the rows in the blobs' order. With --json they are the objects of {"blobs": [...]}.
  absl::Status MapBlobs(bool with_claims, const Work& work);

  // Writes the output of `blobs` more blobs, which the progress bar then counts as done.
  absl::Status Write(std::string_view bytes, size_t blobs);

  // An error if the output is a terminal.
  absl::Status ExpectBinaryOutput() const;

  // "6 blobs in 1.2 s".
  std::string Tally() const;

  // Makes the output appear.
  absl::Status Commit();

 private:
  Job(const Settings& settings, FileList files, std::unique_ptr<Output> output)
      : settings_(settings), files_(std::move(files)), output_(std::move(output)) {}

  absl::Status WriteRows(const absl::StatusOr<std::vector<std::string>>& rows);

  const Settings& settings_;
  const FileList files_;
  const std::unique_ptr<Output> output_;
  const absl::Time start_ = absl::Now();
  Progress progress_;
  uint64_t bytes_read_ = 0;
  uint64_t blobs_read_ = 0;
  uint64_t blobs_done_ = 0;
};

// A JSON object's first members, which say where its blob was read.
std::string SourceMembers(const Entry& entry);

}  // namespace fk20::cli
