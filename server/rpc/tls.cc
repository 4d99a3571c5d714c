#include "server/rpc/tls.h"

#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"
#include "server/rpc/access_file.h"

namespace fk20 {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<BIO> Reader(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all};
}

// None, if the text ends in the middle of one.
std::vector<Owned<X509>> ReadCertificates(const std::string& text) {
  const Owned<BIO> reader = Reader(text);
  std::vector<Owned<X509>> certificates;
  while (X509* certificate = PEM_read_bio_X509_AUX(reader.get(), nullptr, nullptr, nullptr)) {
    certificates.emplace_back(certificate, X509_free);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) certificates.clear();
  return certificates;
}

absl::Status Check(const std::array<AccessFile, 3>& files,
                   const std::array<std::string, 3>& texts) {
  const absl::Cleanup forget_errors = ERR_clear_error;
  const std::vector<Owned<X509>> chain = ReadCertificates(texts[0]);
  if (chain.empty()) return files[0].Refuse("not a PEM certificate chain");
  if (X509_cmp_current_time(X509_get0_notAfter(chain.front().get())) < 0) {
    return files[0].Refuse("the certificate has expired");
  }
  char no_password[] = "";  // Or OpenSSL would ask the terminal.
  const Owned<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(Reader(texts[1]).get(), nullptr, nullptr, no_password),
      EVP_PKEY_free);
  if (!key || X509_check_private_key(chain.front().get(), key.get()) != 1) {
    return files[1].Refuse("not the unencrypted PEM key of --tls_cert");
  }
  if (!files[2].path.empty() && ReadCertificates(texts[2]).empty())
    return files[2].Refuse("not a PEM certificate");
  return absl::OkStatus();
}

// Gives the descriptor a new file in one step, so that no reader sees half of it.
absl::Status Publish(const std::string& text, int& descriptor) {
  const int fresh = memfd_create("fk20d-tls", MFD_CLOEXEC);
  const absl::Cleanup close_fresh = [fresh] { close(fresh); };
  if (write(fresh, text.data(), text.size()) == std::ssize(text)) {
    const int placed =
        descriptor < 0 ? fcntl(fresh, F_DUPFD_CLOEXEC, 0) : dup3(fresh, descriptor, O_CLOEXEC);
    if (placed >= 0) {
      descriptor = placed;
      return absl::OkStatus();
    }
  }
  return absl::ErrnoToStatus(errno, "cannot copy the TLS files");
}

}  // namespace

Certificates::Certificates(TlsFiles files) : files_(std::move(files)) {}

Certificates::~Certificates() {
  close(identity_);
  close(authorities_);
}

absl::StatusOr<std::unique_ptr<Certificates>> Certificates::Load(const TlsFiles& files) {
  std::unique_ptr<Certificates> certificates(new Certificates(files));
  FK20_RETURN_IF_ERROR(certificates->Update(/*first=*/true).status());
  return certificates;
}

absl::StatusOr<bool> Certificates::Reload() { return Update(/*first=*/false); }

absl::StatusOr<bool> Certificates::Update(bool first) {
  const std::array<AccessFile, 3> files = {
      {{"tls_cert", files_.cert}, {"tls_key", files_.key}, {"tls_client_ca", files_.client_ca}}};
  Texts texts;
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].path.empty()) continue;
    FK20_ASSIGN_OR_RETURN(texts[i], first ? files[i].Read() : files[i].ReadAgain());
  }
  FK20_RETURN_IF_ERROR(Check(files, texts));
  if (texts == texts_) return false;
  FK20_RETURN_IF_ERROR(
      Publish(texts[0] == texts[1] ? texts[0] : absl::StrCat(texts[0], "\n", texts[1]), identity_));
  FK20_RETURN_IF_ERROR(Publish(texts[2], authorities_));
  texts_ = std::move(texts);
  return true;
}

TlsFiles Certificates::copy() const {
  const auto path = [](int descriptor) { return absl::StrCat("/proc/self/fd/", descriptor); };
  return {path(identity_), path(identity_), files_.client_ca.empty() ? "" : path(authorities_)};
}

}  // namespace fk20
