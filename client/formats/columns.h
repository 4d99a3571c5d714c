// DataColumnSidecars. In SSZ, with an offset in the place of each list and the lists at the end:
//
//   Fulu    index, column, kzg_commitments, kzg_proofs, signed_block_header, the Merkle branch
//   Gloas   index, column, kzg_proofs, slot, beacon_block_root
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "client/formats/input.h"
#include "client/formats/item.h"

namespace fk20::formats {

// True if `input` begins with a column, or with the offsets of an SSZ list and then a column.
bool LooksLikeSszColumns(Input& input);

// Takes all of `input`: such lists, or columns back to back.
absl::Status ReadSszColumns(Input& input, const ItemSink& sink);

// One block's columns as the Beacon API serves them: an SSZ list, or a line of JSON. They are of
// Gloas if the block has a root. JSON leaves out what is not known of the block; SSZ cannot.
absl::StatusOr<std::string> WriteSszColumns(std::span<const Column> columns);
std::string WriteJsonColumns(std::span<const Column> columns);

// The same cells as a line of engine_getBlobsV4's reply to a request for just those.
std::string WriteGetBlobsReply(std::span<const Column> columns, size_t blobs);

}  // namespace fk20::formats
