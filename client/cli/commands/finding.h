// What `verify` has learned about a blob or a column, and how it finds out.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/input/entry.h"
#include "client/cli/job/job.h"

namespace fk20::cli {

struct Finding {
  std::vector<std::string> checked;
  std::string fault;  // The first. Empty if all is well.
  std::string note;   // What could not be checked, and why.

  void Expect(bool holds, std::string_view what, std::string_view otherwise);
  void Judge(const Verdict& verdict, std::string_view what, std::string_view if_false);

  Row BlobRow(const Entry& entry, bool json) const;
  Row ColumnRow(const std::string& file, const formats::Column& column, bool json) const;
};

// True if a result that `verify` wrote as JSON has no fault.
bool IsAllValid(const std::string& path);

// Nothing in a file may pass unchecked, so a blob that fails this is bad input.
absl::Status CheckVerifiable(const Entry& entry);

// A row for each blob.
absl::StatusOr<Rows> VerifyBatch(Job& job, std::span<const Entry> batch);

// A verdict for each column, which must have its proofs, and its commitments or its block's.
absl::StatusOr<std::vector<Verdict>> JudgeColumns(Job& job,
                                                  std::span<const formats::Column> columns);

// A row for each column, and then one for each blob.
absl::StatusOr<Rows> VerifyColumns(Job& job, const ColumnBlock& block);

}  // namespace fk20::cli
