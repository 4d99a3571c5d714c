// The KZG operations, in batches, on one device, in Abseil's types. This is the door through which
// the server and the C++ library reach the core; kernels/base/terms.h has the other types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "kernels/base/terms.h"
#include "kernels/spec.h"

namespace fk20 {

// Bulk inputs are cords, so that a blob can go from a socket's buffers to the device's staging
// memory in one copy.
struct ProveItem {
  absl::Cord data;                     // The blob, the coefficients or the packed cells.
  std::vector<uint32_t> cell_indices;  // For Source::kCells: the cells in `data`, ascending.
  Outputs outputs;
  // If set, the item fails unless this is its commitment.
  std::optional<std::string> expected_commitment;
  // If set, the blob proof's challenge uses this valid G1 point in place of the commitment.
  std::optional<std::string> challenge_commitment;
};

struct OpenItem {
  absl::Cord blob;
  std::string point;
  bool commit = true;  // Without it the opening may lack its commitment, which is half of the work.
};

// Cells that share one verdict. Each list has one entry per cell; the cords are packed.
struct CellBatch {
  absl::Cord commitments;
  std::vector<uint32_t> cell_indices;
  absl::Cord cells;
  absl::Cord proofs;
};

struct BlobClaim {
  absl::Cord blob;
  std::string commitment;
  std::string proof;
};

// Any thread may call any method. A call blocks until its work is done, and takes any number of
// items, none included. Results are in the items' order.
//
// An engine checks everything about an item itself. A bad item gets INVALID_ARGUMENT, or a verdict,
// in its own place, and the others are unharmed; the message ("element 7 is not below the modulus")
// leaves it to the caller to say which item it was. A whole call fails with INVALID_ARGUMENT if
// its cell size is not resident, and with UNAVAILABLE if the device is broken, which is permanent.
class Engine {
 public:
  template <typename T>
  using Results = absl::StatusOr<std::vector<absl::StatusOr<T>>>;
  using Verdicts = absl::StatusOr<std::vector<Verdict>>;

  virtual ~Engine() = default;

  virtual const EngineInfo& info() const = 0;

  // `cell_size` is one of info().cell_sizes.
  virtual BatchLimits Limits(uint32_t cell_size) const = 0;

  // Cell proofs and blob proofs are computed for the whole batch if one item asks for them, so
  // batch items that agree on those two outputs. The commitment and the cells cost little extra.
  virtual Results<ProveResult> Prove(std::span<const ProveItem> items, Source source,
                                     uint32_t cell_size, Urgency urgency) = 0;

  virtual Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) = 0;

  // One randomised equation checks a whole call. If it fails, at most 2n more pairing checks find
  // the false items among n.
  virtual Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                               Urgency urgency) = 0;
  virtual Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency urgency) = 0;
  virtual Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency urgency) = 0;

  // The sum of some equally long lists, place by place. It lets many results be verified as one,
  // and is itself unchecked. A bad point or weight fails the whole call with INVALID_ARGUMENT.
  // An engine that would gain nothing by it, as the CPU's, says UNIMPLEMENTED.
  virtual absl::StatusOr<std::string> SumPoints(std::span<const WeightedPoints> /*lists*/,
                                                Urgency /*urgency*/) {
    return absl::UnimplementedError("this engine does not sum points");
  }
};

}  // namespace fk20
