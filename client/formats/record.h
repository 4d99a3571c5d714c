// What a file says about its blobs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "kernels/spec.h"

namespace fk20::formats {

using fk20::kBytesPerHash;

// The limits on what must be held in memory at once. Raw, hex and base64 blobs, and JSON lists of
// self-contained entries, stream through and have none.
inline constexpr size_t kMaxBlobsPerBundle = 1024;
inline constexpr size_t kMaxTransactionBytes = 32 << 20;
inline constexpr size_t kMaxJsonValueBytes = 2 * kMaxTransactionBytes + 16;
inline constexpr size_t kMaxJsonDepth = 32;

// One blob. What the file leaves out is empty; the rest has the right length.
struct Record {
  absl::Cord blob;  // Empty only if there are cells, and some of the first half are missing.
  std::string commitment;
  std::string versioned_hash;
  std::string blob_proof;
  uint32_t cell_size = kDefaultCellSize;
  std::map<uint32_t, std::string> cells;  // By cell index.
  std::map<uint32_t, std::string> cell_proofs;

  // What other places in the file give for the two above, where they disagree.
  std::vector<std::string> other_commitments;
  std::vector<std::string> other_versioned_hashes;
  // The file has the placeholder that beacon nodes serve for a blob proof since Fulu.
  bool placeholder_proof = false;

  // Each fills the field, or else adds to the others if it differs.
  void ClaimCommitment(std::string value);
  void ClaimVersionedHash(std::string value);
};

// Blobs beside their commitments and proofs, as the Engine API and transactions carry them.
struct Bundle {
  std::vector<std::string> blobs;
  std::vector<std::string> commitments;
  std::vector<std::string> proofs;  // One for each blob, or one for each cell of each blob.
  std::vector<std::string> versioned_hashes;

  bool operator==(const Bundle&) const = default;
};

// One record for each blob. Each of the other lists must be empty or match the blobs.
absl::StatusOr<std::vector<Record>> ToRecords(Bundle bundle);

// Checks the lengths of all fields, and that the blob's elements are below the modulus.
absl::Status CheckRecord(const Record& record);

absl::Status CheckLength(std::string_view what, size_t size, size_t expected);

// The first of the whole elements in `bytes` that is not below the modulus.
std::optional<size_t> FindBadElement(std::string_view bytes);

// Cuts packed values apart. The last is short if they do not divide evenly.
std::vector<std::string> Unpack(std::string_view packed, size_t entry_bytes);

}  // namespace fk20::formats
