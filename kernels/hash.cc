#include "kernels/hash.h"

#include <blst.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <memory>

#include "absl/log/absl_check.h"

namespace fk20 {

std::string Sha256(std::initializer_list<std::string_view> parts) {
  // Fetched once: the implicit lookup takes a global lock on every use.
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  ABSL_CHECK(EVP_DigestInit_ex(context.get(), kAlgorithm, nullptr));
  for (const std::string_view part : parts) {
    ABSL_CHECK(EVP_DigestUpdate(context.get(), part.data(), part.size()));
  }
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  ABSL_CHECK(
      EVP_DigestFinal_ex(context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr));
  return digest;
}

std::string VersionedHash(std::string_view commitment) {
  constexpr char kVersionKzg = 0x01;
  std::string hash = Sha256({commitment});
  hash[0] = kVersionKzg;
  return hash;
}

std::string BlobChallenge(std::string_view blob, std::string_view commitment) {
  constexpr std::string_view kDomainAndDegree("FSBLOBVERIFY_V1_\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\0",
                                              32);
  std::string digest = Sha256({kDomainAndDegree, blob, commitment});
  auto* const bytes = reinterpret_cast<uint8_t*>(digest.data());
  blst_scalar reduced;
  blst_scalar_from_be_bytes(&reduced, bytes, digest.size());
  blst_bendian_from_scalar(bytes, &reduced);
  return digest;
}

}  // namespace fk20
