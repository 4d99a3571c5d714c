// What the operations that verify share.
#pragma once

#include <span>
#include <vector>

#include "proto/field_writer.h"
#include "server/operations/decoding.h"
#include "server/operations/self_check.h"
#include "server/operations/typed_request.h"

namespace fk20 {

template <typename Claim>
class VerdictRequest : public TypedRequest<Claim, Verdict> {
  using Kind = Verdict::Kind;

  // An engine's "valid" rests on a pairing on the host, and the host has confirmed the others. They
  // are judged again, which would show a passing fault of the host's too.
  absl::StatusOr<size_t> Check(const Site& site, std::span<const Claim> claims,
                               std::span<const Verdict> verdicts) const final {
    std::vector<Claim> condemned;
    std::vector<Kind> kinds;
    for (size_t i = 0; i < claims.size(); ++i) {
      if (verdicts[i].kind == Kind::kValid) continue;
      condemned.push_back(claims[i]);
      kinds.push_back(verdicts[i].kind);
    }
    if (condemned.empty()) return 0;
    FK20_ASSIGN_OR_RETURN(const std::vector<Verdict> again, this->Run(site, condemned));
    if (std::ranges::equal(again, kinds, {}, &Verdict::kind)) return condemned.size();
    return SelfCheckFailure("the engine gave a claim two different verdicts");
  }

  bool IsFalseClaim(const Verdict& verdict) const final { return verdict.kind == Kind::kInvalid; }

  Answer Encode(Verdict verdict) const final {
    using M = v1::Verdict;
    const M::Kind kind = verdict.kind == Kind::kValid     ? M::KIND_VALID
                         : verdict.kind == Kind::kInvalid ? M::KIND_INVALID
                                                          : M::KIND_MALFORMED;
    return FieldWriter()
        .Number(M::kKindFieldNumber, kind)
        .Bytes(M::kReasonFieldNumber, std::move(verdict.reason))
        .Finish();
  }
};

}  // namespace fk20
