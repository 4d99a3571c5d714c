// One call of the C functions, as data, and its answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "client/c/fk20_transport.h"
#include "kernels/base/bytes.h"
#include "kernels/base/status.h"
#include "kernels/base/terms.h"

namespace fk20::library {

// The bytes stay the caller's. A job has at least one item.
struct Job : Fk20Request {
  Outputs outputs;  // For FK20_PROVE and FK20_RECOVER.

  bool verifies() const { return operation == FK20_VERIFY_BLOBS || operation == FK20_VERIFY_CELLS; }
  bool needs_tables() const { return !verifies() && outputs != Outputs{.cells = true}; }

  std::span<const uint64_t> indices() const;
  // For FK20_RECOVER: those that one blob has.
  std::string_view cells_of(size_t blob) const {
    return BytesOf(cells + blob * cells_per_blob, cells_per_blob);
  }
};

// The lists of an Fk20Reply, packed. What was not asked for is empty.
struct Answer {
  // One that has the right sizes, and a reply through which to fill it.
  static Answer For(const Job& job);
  Fk20Reply AsReply(const Job& job);

  // Each list that `reply` has a place for.
  void CopyTo(const Fk20Reply& reply) const;

  bool operator==(const Answer&) const = default;

  std::string commitments, proofs, values, cells, cell_proofs;
  bool valid = false;
};

// Refuses all that c-kzg refuses and that takes no arithmetic to find. That leaves bad points.
Status Screen(const Job& job);

// Refusals that more than one part of the library makes.
Status RefusePoint(Refusal::Argument part, size_t index, std::string_view cause);
Status RefuseInconsistent(size_t blob);

}  // namespace fk20::library
