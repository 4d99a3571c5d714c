// Verification, up to the claims: see stages/claims.h for what they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "kernels/curve/encoding.h"
#include "kernels/engine.h"

namespace fk20 {

// From the system's generator, so that no input has any say.
absl::Status FillRandomly(std::span<std::byte> bytes);

// Checks cells and openings. Any thread may use it. The methods behave as Engine's do.
class Judge {
 public:
  // Claims that share a verdict. An opening is one "cell" of one element, with a shift of its own.
  struct Item {
    const CellBatch* claims = nullptr;
    std::optional<Fr> point;
    absl::Status fault;  // Why it is malformed.
    bool holds = false;

    size_t size() const { return claims->cell_indices.size(); }
    Fr Shift(size_t claim) const;
    // `part` is "proof" or "commitment".
    absl::Status BlamePoint(std::string_view part, size_t claim, PointFault cause) const;
    absl::Status BlameElement(size_t claim, size_t element) const;

   private:
    std::string Name(std::string_view part, size_t claim) const;
  };

  virtual ~Judge() = default;

  Engine::Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                               Urgency urgency) const;
  // An error in place of an opening makes it malformed.
  Engine::Verdicts VerifyOpenings(std::span<const absl::StatusOr<Opening>> openings,
                                  Urgency urgency) const;

 private:
  // Sets `fault` or `holds`, where they apply, for the items that have no fault yet. Their lists
  // have the right lengths, and their indices are in range.
  virtual absl::Status Decide(std::span<Item> items, uint32_t l, Urgency urgency) const = 0;

  Engine::Verdicts Verify(std::span<Item> items, uint32_t l, Urgency urgency) const;
};

}  // namespace fk20
