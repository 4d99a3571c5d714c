#include "kernels/status_macros.h"
#include "server/operations/operation.h"

namespace fk20 {

extern const Operation kOpen, kVerifyCells, kVerifyCellProofs, kVerifyBlobs, kVerifyOpenings;

std::span<const Operation* const> Operations() {
  static constexpr const Operation* kAll[] = {&kProve,         &kRecover,          &kOpen,
                                              &kVerifyCells,   &kVerifyCellProofs, &kVerifyBlobs,
                                              &kVerifyOpenings};
  return kAll;
}

DecodedRequest Operation::Decode(const absl::Cord& message, const Rules& rules,
                                 CallKind kind) const {
  FK20_ASSIGN_OR_RETURN(std::unique_ptr<Request> request, decode(message, rules, kind));
  request->operation = this;
  return request;
}

}  // namespace fk20
