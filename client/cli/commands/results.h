// The rows of prove and recover.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "client/cli/flags/settings.h"
#include "client/cli/input/entry.h"
#include "client/client.h"

namespace fk20::cli {

// What was computed for one blob, as a summary or as JSON that `verify` and `recover` can read.
// `blob` goes into the JSON unless there are cells.
Row ResultRow(const Entry& entry, const client::BlobResult& result, const absl::Cord& blob,
              const client::CallOptions& options, const Settings& settings);

// The options that give all that BlockRow needs.
client::CallOptions BlockOptions(client::CallOptions options, const Settings& settings);

// For --emit: a block's blobs, or its columns at `indices`, in the form that the entries came in.
// The results are those for BlockOptions.
absl::StatusOr<Row> BlockRow(std::span<const Entry> entries,
                             std::span<const client::BlobResult> results,
                             std::span<const uint32_t> indices, const Settings& settings);

// Leaves of a result with all of its cells only what `options` asks for.
void Trim(client::BlobResult& result, const client::CallOptions& options);

}  // namespace fk20::cli
