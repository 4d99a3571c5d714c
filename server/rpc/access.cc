#include "server/rpc/access.h"

#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

bool Report(std::string_view what, const absl::StatusOr<bool>& changed, absl::Status& error) {
  if (changed.value_or(false)) Log(LogLevel::kInfo, absl::StrCat("reloaded the ", what));
  if (!changed.ok() && changed.status() != error) {
    Log(LogLevel::kWarning,
        absl::StrCat("keeping the old ", what, ": ", changed.status().message()));
  }
  error = changed.status();
  return changed.value_or(false);
}

}  // namespace

absl::StatusOr<Access> Access::Load(const Config& config) {
  Access access;
  if (!config.tls.cert.empty()) {
    FK20_ASSIGN_OR_RETURN(access.certificates, Certificates::Load(config.tls));
  }
  if (config.token_file.empty()) return access;
  FK20_ASSIGN_OR_RETURN(access.tokens, Tokens::Load(config.token_file));
  if (!access.certificates && !config.listen.IsLocal()) {
    Log(LogLevel::kWarning, "without --tls_cert, tokens cross the network in the clear");
  }
  return access;
}

void Access::Reload() {
  if (certificates) Report("certificates", certificates->Reload(), certificates_error);
  if (tokens && Report("tokens", tokens->Reload(), tokens_error) && tokens->empty()) {
    Log(LogLevel::kWarning, "every token is revoked, so every call is refused");
  }
}

}  // namespace fk20
