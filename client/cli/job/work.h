// What a command does with the things that its files hold.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/beacon/beacon.h"
#include "client/cli/input/column_pool.h"
#include "client/cli/input/entry.h"
#include "client/cli/output/writer.h"

namespace fk20::cli {

// All but `summary` run on many threads at once. A file that holds something for which the command
// has no function is bad input.
struct Work {
  bool with_claims = true;
  // Turns away a blob that the command cannot take, and spares the rest of its batch.
  std::function<absl::Status(const Entry&)> check;
  // Gives a row for each blob. They have one cell size.
  std::function<absl::StatusOr<Rows>(std::span<const Entry>)> batch;
  // In its place: takes all the blobs of a file or a JSON document, cut where their header changes.
  std::function<absl::StatusOr<Rows>(std::span<const Entry>)> block;

  std::function<absl::StatusOr<Rows>(const ColumnBlock&)> columns;
  ColumnNeed column_need = ColumnNeed::kHalf;
  // If set, nodes are asked for columns before blobs.
  ColumnJudge judge_columns;

  std::function<absl::StatusOr<Rows>(const std::string& file, formats::Transaction)> transaction;

  // For --skip_existing: false if the result at this path must be made again.
  std::function<bool(const std::string&)> is_final = [](const std::string&) { return true; };
  // The last line of the output for people.
  std::function<std::string(const Tally&)> summary;
};

}  // namespace fk20::cli
