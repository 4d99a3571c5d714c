// The KZG operations, in batches, on one device. All bytes follow the Ethereum specification: a
// field element is 32 bytes, big-endian; a commitment or proof is a compressed G1 point of 48
// bytes.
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
#include "kernels/spec.h"

namespace fk20 {

// Urgent batches have a stream of their own, which the GPU serves first.
enum class Urgency : uint8_t { kNormal, kUrgent };

// What the inputs of a batch are.
enum class Source : uint8_t {
  kBlob,          // 4096 evaluations in bit-reversed order.
  kCoefficients,  // 4096 coefficients, constant term first.
  kCells,         // At least half of the cells: the blob is recovered from them.
};

struct Outputs {
  bool commitment = false;
  bool cell_proofs = false;
  bool cells = false;
  bool blob_proof = false;

  bool operator==(const Outputs&) const = default;
};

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

// What was not asked for is empty. Cells and their proofs are packed, and complete.
struct ProveResult {
  std::string commitment;
  std::string cell_proofs;
  std::string cells;
  std::string blob_proof;
};

struct OpenItem {
  absl::Cord blob;
  std::string point;
  bool commit = true;  // Without it the opening may lack its commitment, which is half of the work.
};

// The claim that the committed polynomial takes `value` at `point`.
struct Opening {
  std::string commitment;
  std::string point;
  std::string value;
  std::string proof;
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

struct Verdict {
  enum class Kind : uint8_t { kValid, kInvalid, kMalformed };
  Kind kind = Kind::kInvalid;
  std::string reason;  // Empty when valid.
};

// "portable" is the code of "avx512ifma" on ordinary instructions. It is slow, and meant for tests.
inline constexpr std::string_view kCpuIsas[] = {"auto", "avx512ifma", "scalar", "portable"};

struct EngineOptions {
  // The geometries to keep resident, from kCellSizes. They share the tables' budget.
  std::vector<uint32_t> cell_sizes = {kDefaultCellSize};
  // The most memory for fixed-base tables, in MiB. More makes proving faster and starting slower.
  // 0 keeps the whole engine within half of a GPU, or the tables within 256 MiB on the CPU.
  size_t table_mib = 0;
  // Host threads. 0 means one for each core that the process may use.
  int threads = 0;
  // Starts in milliseconds, and leaves the tables and the self-test to the first call that needs a
  // commitment or a proof. Verifying, and computing or recovering cells alone, never wait for them.
  bool lazy_tables = false;
  // How many normal calls the CPU engine runs side by side. One is best for a caller that batches.
  int cpu_lanes = 1;
  // The CPU engine's instructions: one of kCpuIsas. Empty means FK20_CPU_ISA, or else "auto".
  std::string cpu_isa;
};

// How much work makes one batch: about 15 ms on a GPU, and under a second on the CPU.
struct BatchLimits {
  size_t blobs = 0;     // For Prove, Open and VerifyBlobs.
  size_t cells = 0;     // For VerifyCells.
  size_t openings = 0;  // For VerifyOpenings.
};

struct EngineInfo {
  std::string kind;    // "cuda" or "cpu".
  std::string device;  // "NVIDIA H100 80GB HBM3", "16 CPU threads (avx512ifma)".
  std::vector<uint32_t> cell_sizes;
  size_t table_bytes = 0;
  // All that the engine holds on its device once it has started. Only lazy tables come later.
  size_t memory_bytes = 0;
  // This many normal calls at once keep the device busy, and one urgent call runs beside them.
  // Further calls wait their turn.
  int concurrency = 1;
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
  // batch items that agree on those two outputs. The commitment and the cells cost next to nothing
  // extra.
  virtual Results<ProveResult> Prove(std::span<const ProveItem> items, Source source,
                                     uint32_t cell_size, Urgency urgency) = 0;

  virtual Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) = 0;

  // One randomised equation checks a whole call. If it fails, at most 2n more pairing checks find
  // the false items among n.
  virtual Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                               Urgency urgency) = 0;
  virtual Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency urgency) = 0;
  virtual Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency urgency) = 0;
};

}  // namespace fk20
