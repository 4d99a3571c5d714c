#include "client/cli/job/clients.h"

#include <cstdlib>
#include <iostream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/c/token_file.h"
#include "client/cli/input/files.h"
#include "client/cli/job/setup.h"
#include "client/fallback.h"
#include "client/local.h"
#include "client/verification.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

absl::StatusOr<std::string> ReadIfNamed(const std::string& path) {
  return path.empty() ? "" : ReadSmallFile(path);
}

absl::StatusOr<std::string> ReadToken(const std::string& path) {
  if (path.empty()) return std::string(absl::NullSafeStringView(std::getenv("FK20_TOKEN")));
  FK20_ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(path));
  if (std::string token = library::FirstToken(text); !token.empty()) return token;
  return formats::BadInput("%s: it holds no token", DisplayName(path));
}

absl::StatusOr<client::RemoteOptions> ReadRemoteOptions(const Settings& settings) {
  client::RemoteOptions options{.target = settings.server, .max_attempts = settings.attempts};
  FK20_ASSIGN_OR_RETURN(options.token, ReadToken(settings.token_file));
  if (settings.tls) {
    options.tls = {.server_name = settings.tls_server_name};
    FK20_ASSIGN_OR_RETURN(options.tls->root_certificates, ReadIfNamed(settings.tls_ca));
    FK20_ASSIGN_OR_RETURN(options.tls->certificate, ReadIfNamed(settings.tls_cert));
    FK20_ASSIGN_OR_RETURN(options.tls->private_key, ReadIfNamed(settings.tls_key));
  }
  return options;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Clients>> Clients::Create(const Settings& settings) {
  std::unique_ptr<Clients> clients(new Clients(settings));
  if (!settings.setup.empty()) {
    FK20_ASSIGN_OR_RETURN(clients->setup_, LoadSetup(settings.setup));
  }
  if (settings.local) return clients;
  FK20_ASSIGN_OR_RETURN(clients->remote_options_, ReadRemoteOptions(settings));
  if (clients->setup_) {
    clients->remote_options_.setup_digest = absl::BytesToHexString(clients->setup_->digest());
  }
  FK20_ASSIGN_OR_RETURN(clients->remote_, client::Connect(clients->remote_options_));
  return clients;
}

client::Client Clients::Local(uint32_t cell_size) {
  const std::lock_guard lock(mutex_);
  const EngineOptions engine{
      .cell_sizes = {cell_size}, .table_mib = settings_.table_mib, .threads = settings_.threads};
  // A lazy start cannot fail, and costs nothing if the size has a client already.
  const client::Client fresh =
      *client::StartLocal({.setup = setup_, .engine = engine, .lazy = true});
  return local_.try_emplace(cell_size, fresh).first->second;
}

client::Client Clients::For(uint32_t cell_size) {
  if (!remote_) return Local(cell_size);
  const client::Client local = Local(cell_size);
  client::Client fresh = *remote_;
  if (settings_.verify) fresh = WithVerification(fresh, local);
  if (settings_.fallback) fresh = WithFallback(fresh, local);
  const std::lock_guard lock(mutex_);
  return guarded_.try_emplace(cell_size, fresh).first->second;  // It remembers an outage.
}

absl::Status Clients::Explain(const absl::Status& status) const {
  if (status.ok() || !remote_ || absl::IsInvalidArgument(status)) return status;
  return {status.code(),
          absl::StrCat(DisplayName(settings_.server), ": ", absl::StatusCodeToString(status.code()),
                       ": ", DisplayName(std::string(status.message())))};
}

void Clients::Note(client::Origin origin, const absl::Status& fallback_cause) {
  const std::lock_guard lock(mutex_);
  (origin == client::Origin::kLocal ? used_cpu_ : used_server_) = true;
  if (!fallback_cause.ok() && !std::exchange(reported_fallback_, true)) {
    std::cerr << absl::StrCat("fk20: fell back to this CPU: ", Explain(fallback_cause).message(),
                              "\n");
  }
}

std::string Clients::Origins() {
  const std::lock_guard lock(mutex_);
  if (!used_server_) return used_cpu_ ? " on this CPU" : "";
  return absl::StrCat(" on ", settings_.server, settings_.verify ? " (verified here)" : "",
                      used_cpu_ ? " and on this CPU" : "");
}

}  // namespace fk20::cli
