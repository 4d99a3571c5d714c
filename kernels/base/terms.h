// The terms in which an engine is asked, and answers. All bytes follow the Ethereum specification:
// a field element is 32 bytes, big-endian; a commitment or proof is a compressed G1 point of 48
// bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/base/spec.h"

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

// What was not asked for is empty. Cells and their proofs are packed, and complete.
struct ProveResult {
  std::string commitment;
  std::string cell_proofs;
  std::string cells;
  std::string blob_proof;
};

// The claim that the committed polynomial takes `value` at `point`.
struct Opening {
  std::string commitment;
  std::string point;
  std::string value;
  std::string proof;
};

// Packed points of G1, and a field element to multiply them by.
struct WeightedPoints {
  std::string points;
  std::string weight;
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
  // Such an engine takes memory only as calls need it, and smaller tables if it is short of it.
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

}  // namespace fk20
