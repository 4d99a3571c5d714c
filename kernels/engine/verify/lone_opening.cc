#include "kernels/engine/verify/lone_opening.h"

#include "kernels/curve/blst_interop.h"
#include "kernels/device/cpu/few_multiples.h"

namespace fk20 {

LoneFinding VerifyLoneOpening(const TrustedSetup& setup, const CpuCode& code,
                              std::string_view commitment, std::string_view z, std::string_view y,
                              std::string_view proof) {
  using enum Refusal::Argument;
  const Fr::Number point = Fr::Bytes::FromBytes(z).value(), value = Fr::Bytes::FromBytes(y).value();
  if (!Fr::IsCanonical(point)) return {.refusal = {Refusal::Kind::kElement, kZ}};
  if (!Fr::IsCanonical(value)) return {.refusal = {Refusal::Kind::kElement, kY}};
  const CompressedPoint given[] = {CompressedPoint::FromBytes(commitment),
                                   CompressedPoint::FromBytes(proof)};
  DecodedPoint decoded[2];
  code.Decode(given, decoded);
  const auto& [c, q] = decoded;
  if (c.fault != PointFault::kNone) return {.refusal = {Refusal::Kind::kPoint, kCommitments}};
  if (q.fault != PointFault::kNone) return {.refusal = {Refusal::Kind::kPoint, kProofs}};

  // The equation of stages/claims.h, with l = 1: e(Q, [τ]) e([y] - z Q - C, [1]) = 1.
  const Multiple terms[] = {{FromBlst(setup.g1()[0]), SplitScalar::From(Fr::Reduce(value))},
                            {q.point, SplitScalar::From(-Fr::Reduce(point))},
                            {c.point, SplitScalar::From(-Fr::One())}};
  return {code.Cancel({G1::FromAffine(q.point), setup.lines(1)},
                      {SumFewMultiples(terms), setup.lines(0)})};
}

}  // namespace fk20
