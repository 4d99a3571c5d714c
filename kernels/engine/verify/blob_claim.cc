#include "kernels/engine/verify/blob_claim.h"

#include <vector>

#include "kernels/base/hash.h"
#include "kernels/base/status.h"
#include "kernels/base/text.h"
#include "kernels/engine/runtime/inputs.h"

namespace fk20 {
namespace {

// If p(X) = e(X^2) + X o(X^2), then p(z) is the value of e + z o at z^2. So each round halves the
// values, and none divides by z - x, which may be zero.
Fr EvaluateBlob(std::span<Fr> values, Fr z, const CpuCode& code) {
  for (size_t count = values.size(); count > 1; count /= 2, z = z.Square()) {
    code.Halve(values.first(count), z);
  }
  return values[0] * Fr::FromInteger(kElementsPerBlob).Inverse();
}

}  // namespace

Result<BlobEvaluation> EvaluateAtChallenge(const BlobView& claim, const CpuCode& code) {
  std::string blob(kBytesPerBlob, '\0');
  claim.blob.CopyTo(blob.data());
  std::vector<Fr> values;
  values.reserve(kElementsPerBlob);
  for (std::string_view rest = blob; !rest.empty(); rest.remove_prefix(kBytesPerElement)) {
    const Fr::Number number = Fr::Bytes::FromBytes(rest.substr(0, kBytesPerElement)).value();
    if (!Fr::IsCanonical(number)) {
      return Invalid(Cat("element ", values.size(), " is not below the modulus"));
    }
    values.push_back(Fr::FromMontgomery(number));
  }
  const std::string point = BlobChallenge(blob, claim.commitment);
  FK20_ASSIGN_OR_RETURN(const Fr z, ParseElement("the challenge", point));
  // The values were taken for Montgomery forms, so the result is one too.
  return BlobEvaluation{z, Fr::Reduce(EvaluateBlob(values, z, code).montgomery())};
}

}  // namespace fk20
