#include "kernels/engine/verify/blob_claim.h"

#include <vector>

#include "kernels/base/hash.h"
#include "kernels/base/status.h"
#include "kernels/base/text.h"
#include "kernels/engine/runtime/inputs.h"
#include "kernels/ntt/roots.h"

namespace fk20 {
namespace {

// Write p(X) = e(X^2) + X o(X^2). Its values a and b at x and -x give e + z o the value
// (a + b)/2 + z (a - b)/2x at x^2, and p(z) is that polynomial's value at z^2. So each round halves
// the values, and none divides by z - x, which may be zero.
Fr EvaluateBlob(std::vector<Fr> values, Fr z) {
  const std::span<const Fr> inverses = InverseRoots();
  for (size_t count = values.size() / 2; count > 0; count /= 2, z = z.Square()) {
    for (size_t t = 0; t < count; ++t) {
      const Fr a = values[2 * t], b = values[2 * t + 1];
      values[t] = a + b + (a - b) * inverses[2 * t] * z;
    }
  }
  return values[0] * Fr::FromInteger(kElementsPerBlob).Inverse();
}

}  // namespace

Result<BlobEvaluation> EvaluateAtChallenge(const BlobView& claim) {
  std::string blob(kBytesPerBlob, '\0');
  claim.blob.CopyTo(blob.data());
  std::vector<Fr> values;
  values.reserve(kElementsPerBlob);
  for (std::string_view rest = blob; !rest.empty(); rest.remove_prefix(kBytesPerElement)) {
    const Fr::Number number = Fr::Bytes::FromBytes(rest.substr(0, kBytesPerElement)).value();
    if (!Fr::IsCanonical(number)) {
      return Invalid(Cat("element ", values.size(), " is not below the modulus"));
    }
    values.push_back(Fr::Reduce(number));
  }
  const std::string point = BlobChallenge(blob, claim.commitment);
  FK20_ASSIGN_OR_RETURN(const Fr z, ParseElement("the challenge", point));
  return BlobEvaluation{z, EvaluateBlob(std::move(values), z)};
}

}  // namespace fk20
