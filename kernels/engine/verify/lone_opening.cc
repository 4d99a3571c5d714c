#include "kernels/engine/verify/lone_opening.h"

#include "kernels/curve/blst_interop.h"
#include "kernels/device/cpu/cpu_code.h"

namespace fk20 {

LoneFinding VerifyLoneOpening(const TrustedSetup& setup, std::string_view commitment,
                              std::string_view z, std::string_view y, std::string_view proof) {
  using enum Refusal::Argument;
  const Fr::Number point = Fr::Bytes::FromBytes(z).value(), value = Fr::Bytes::FromBytes(y).value();
  if (!Fr::IsCanonical(point)) return {.refusal = {Refusal::Kind::kElement, kZ}};
  if (!Fr::IsCanonical(value)) return {.refusal = {Refusal::Kind::kElement, kY}};
  const auto decode = [](std::string_view bytes) {
    const CompressedPoint compressed = CompressedPoint::FromBytes(bytes);
    DecodedPoint decoded;
    ScalarCode().Decode({&compressed, 1}, &decoded);
    return decoded;
  };
  const DecodedPoint c = decode(commitment);
  if (c.fault != PointFault::kNone) return {.refusal = {Refusal::Kind::kPoint, kCommitments}};
  const DecodedPoint q = decode(proof);
  if (q.fault != PointFault::kNone) return {.refusal = {Refusal::Kind::kPoint, kProofs}};

  // The equation of stages/claims.h, with l = 1: e(Q, [τ]) = e(z Q + C - [y], [1]).
  const auto jacobian = [](const Affine& p) {
    const blst_p1_affine affine = ToBlst(p);
    blst_p1 result;
    blst_p1_from_affine(&result, &affine);
    return result;
  };
  blst_p1 right = jacobian(c.point);
  const auto add = [&](const Fr& factor, blst_p1 term) {
    blst_p1_mult(&term, &term, ToBlst(factor).b, kScalarBits);
    blst_p1_add_or_double(&right, &right, &term);
  };
  add(Fr::Reduce(point), jacobian(q.point));
  add(-Fr::Reduce(value), *blst_p1_generator());
  return {PairingsAgree(MillerLoop(q.point, setup.lines(1).data()),
                        MillerLoop(FromBlst(right), setup.lines(0).data()))};
}

}  // namespace fk20
