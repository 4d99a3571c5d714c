// Verification, up to the claims: see stages/claims.h for what they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/base/seed.h"
#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"
#include "kernels/curve/encoding.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/engine/runtime/views.h"

namespace fk20 {

// Checks cells and openings. Any thread may use it. The methods behave as Pipeline's do.
class Judge {
 public:
  // Claims that share a verdict. An opening is one "cell" of one element, with a shift of its own.
  struct Item {
    const CellsView* claims = nullptr;
    std::optional<Fr> point;
    // For a blob proof: finds the point and the value, which takes a pass over the blob.
    std::function<Status(Item&)> evaluate;
    Status fault;  // Why it is malformed.
    bool holds = false;

    size_t size() const { return claims->cell_indices.size(); }
    Fr Shift(size_t claim) const;
    void Evaluate() {
      if (evaluate && fault.ok()) fault = evaluate(*this);
    }
    // `part` is the proofs or the commitments.
    Status BlamePoint(Refusal::Argument part, size_t claim, PointFault cause) const;
    Status BlameElement(size_t claim, size_t element) const;

   private:
    std::string Name(std::string_view part, size_t claim) const;
  };

  Judge(const CpuCode& code, ThreadPool& pool) : code_(code), pool_(pool) {}
  virtual ~Judge() = default;

  Findings VerifyCells(std::span<const CellsView> batches, uint32_t cell_size,
                       Urgency urgency) const;
  Findings VerifyBlobs(std::span<const BlobView> claims, Urgency urgency,
                       Scope scope = Scope::kEach) const;
  Findings VerifyOpenings(std::span<const Opening> openings, Urgency urgency) const;

  // Sets `fault` or `holds`, where they apply, for the items that have no fault yet. Their lists
  // have the right lengths, and their indices are in range.
  virtual Status Decide(std::span<Item> items, uint32_t l, Urgency urgency, Scope scope) const = 0;

 protected:
  // For the weights. It is the system's, which costs nothing. Where the system has none to give, it
  // is the hash of all the claims, as in the specification. They must have been evaluated.
  static Seed NewSeed(std::span<const Item> items);

  const CpuCode& code_;
  ThreadPool& pool_;

 private:
  Findings Verify(std::span<Item> items, uint32_t l, Urgency urgency, Scope scope) const;
};

}  // namespace fk20
