#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/engine/runtime/views.h"

namespace fk20 {

// The proofs and commitments of some claims, decoded on the host. A block's columns repeat its
// commitments, and each is decoded once.
class ClaimPoints {
 public:
  struct Fault {
    Refusal::Argument part;
    size_t claim;
    PointFault cause;
  };

  ClaimPoints() = default;
  // The claims are numbered through all the lists, of which only the points are read. With
  // Scope::kWhole, those after a bad point may be left as infinity.
  ClaimPoints(std::span<const CellsView* const> lists, Scope scope, const CpuCode& code,
              ThreadPool& pool);

  // A claim's proof has the claim's own place.
  const Affine& operator[](size_t place) const { return points_[place].point; }
  size_t commitment_of(size_t claim) const { return commitments_[claim]; }

  std::optional<Fault> FirstFault(size_t first_claim, size_t claims) const;

 private:
  std::vector<DecodedPoint> points_;  // The proofs, and then the different commitments.
  std::vector<size_t> commitments_;
};

}  // namespace fk20
