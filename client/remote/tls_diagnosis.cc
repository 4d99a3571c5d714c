#include "client/remote/tls_diagnosis.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <memory>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace fk20::client {
namespace {

using absl::StatusCode;

struct Symptom {
  std::string_view text;  // In gRPC's message, which is all that it gives.
  StatusCode code;
  std::string_view cause;
};

constexpr Symptom kUntrusted{"certificate verify failed", StatusCode::kUnauthenticated,
                             "the server's TLS certificate is not trusted"};
constexpr Symptom kOtherName{"is not in peer certificate", StatusCode::kUnauthenticated,
                             "the server's TLS certificate is for another name"};
constexpr Symptom kPlaintext{"wrong version number", StatusCode::kFailedPrecondition,
                             "this client uses TLS, and the server does not"};

constexpr absl::Duration kHandshakeTimeout = absl::Seconds(1);

bool Shows(const absl::Status& failure, std::string_view text) {
  return absl::StrContains(failure.message(), text);
}

// A server says nothing when it cannot read a greeting, or refuses a certificate.
bool HungUpAtOnce(const absl::Status& failure) {
  const bool connecting = Shows(failure, "last error:");
  return connecting && (Shows(failure, "Socket closed") || Shows(failure, "Connection reset") ||
                        Shows(failure, "Broken pipe"));
}

// Asks for a name that no certificate has. Only a TLS server gets as far as being refused for it.
bool SpeaksTls(const RemoteOptions& options, Limit limit) {
  const RemoteOptions stranger{.target = options.target,
                               .tls = TlsOptions{.server_name = "fk20.invalid"}};
  limit.deadline = std::min(limit.deadline, absl::Now() + kHandshakeTimeout);
  const absl::Status refusal =
      Channel(stranger, kHandshakeTimeout).Call("/grpc.health.v1.Health/Check", {}, limit).status();
  return Shows(refusal, kUntrusted.text) || Shows(refusal, kOtherName.text);
}

// The first object of its kind in the text, or null.
template <typename T>
std::unique_ptr<T, void (*)(T*)> ReadPem(const std::string& text, auto read, void (*free)(T*)) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(BIO_new_mem_buf(text.data(), text.size()),
                                                        BIO_free);
  char no_password[] = "";  // Or OpenSSL would ask the terminal.
  return {read(input.get(), nullptr, nullptr, no_password), free};
}

}  // namespace

absl::Status CheckTlsOptions(const TlsOptions& tls) {
  const absl::Cleanup forget_errors = ERR_clear_error;
  if (tls.certificate.empty() != tls.private_key.empty()) {
    return absl::InvalidArgumentError("a client certificate and its key go together");
  }
  if (!tls.root_certificates.empty() &&
      !ReadPem(tls.root_certificates, PEM_read_bio_X509_AUX, X509_free)) {
    return absl::InvalidArgumentError("the TLS CA is not a PEM certificate");
  }
  if (tls.certificate.empty()) return absl::OkStatus();
  const auto certificate = ReadPem(tls.certificate, PEM_read_bio_X509_AUX, X509_free);
  if (!certificate)
    return absl::InvalidArgumentError("the TLS certificate is not a PEM certificate");
  const auto key = ReadPem(tls.private_key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (key && X509_check_private_key(certificate.get(), key.get()) == 1) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the TLS key is not the unencrypted PEM key of the certificate");
}

std::optional<absl::Status> DiagnoseTls(const absl::Status& failure, const RemoteOptions& options,
                                        const Limit& limit) {
  if (!absl::IsUnavailable(failure)) return std::nullopt;
  for (const Symptom& symptom : {kUntrusted, kOtherName, kPlaintext}) {
    if (!Shows(failure, symptom.text)) continue;
    return absl::Status(symptom.code, absl::StrCat(symptom.cause, " (", failure.message(), ")"));
  }
  if (!HungUpAtOnce(failure) || !SpeaksTls(options, limit)) return std::nullopt;
  if (!options.tls)
    return absl::FailedPreconditionError("the server uses TLS, and this client does not");
  return absl::UnauthenticatedError(
      options.tls->certificate.empty()
          ? "the server wants a TLS certificate from this client, which has none"
          : "the server refused this client's TLS certificate: it has expired, or another CA "
            "signed it");
}

}  // namespace fk20::client
