#include "kernels/hash.h"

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

}  // namespace fk20
