#include "server/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace fk20 {
namespace {

absl::Status Refuse(std::string_view flag, const std::string& path, std::string_view cause) {
  ERR_clear_error();
  const std::string where = absl::StrCat("--", flag, "=", path);
  if (access(path.c_str(), R_OK) != 0) return absl::ErrnoToStatus(errno, where);
  return absl::InvalidArgumentError(absl::StrCat(where, ": ", cause));
}

}  // namespace

absl::Status CheckTlsFiles(const TlsFiles& files) {
  if (files.cert.empty()) return absl::OkStatus();
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owner(SSL_CTX_new(TLS_server_method()),
                                                                SSL_CTX_free);
  SSL_CTX* context = owner.get();
  // Without this, OpenSSL would ask the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });

  if (SSL_CTX_use_certificate_chain_file(context, files.cert.c_str()) != 1) {
    return Refuse("tls_cert", files.cert, "not a PEM certificate chain");
  }
  if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context))) < 0) {
    return Refuse("tls_cert", files.cert, "the certificate has expired");
  }
  if (SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return Refuse("tls_key", files.key, "not the unencrypted PEM key of --tls_cert");
  }
  if (!files.client_ca.empty() && SSL_CTX_load_verify_file(context, files.client_ca.c_str()) != 1) {
    return Refuse("tls_client_ca", files.client_ca, "not a PEM certificate");
  }
  return absl::OkStatus();
}

}  // namespace fk20
