// fk20 info and fk20 health.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands/commands.h"
#include "client/cli/job/clients.h"
#include "client/cli/output/output.h"
#include "client/formats/json.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::QuoteJson;

std::string ToJson(const client::Info& info) {
  const auto quote = [](std::string* out, const std::string& text) { *out += QuoteJson(text); };
  return absl::StrFormat(
      R"({"version": %s, "engine": %s, "devices": [%s], "setup_digest": "%s", )"
      R"("field_elements_per_cell": [%s], "max_blobs_per_request": %d, )"
      R"("max_cells_per_request": %d, "max_openings_per_request": %d, "max_response_bytes": %d})"
      "\n",
      QuoteJson(info.version), QuoteJson(info.engine), absl::StrJoin(info.devices, ", ", quote),
      formats::ToHex(info.setup_digest), absl::StrJoin(info.cell_sizes, ", "),
      info.max_blobs_per_request, info.max_cells_per_request, info.max_openings_per_request,
      info.max_response_bytes);
}

std::string ToText(const client::Info& info) {
  const std::string digest = formats::ToHex(info.setup_digest);
  std::string text =
      absl::StrFormat("version     %s\nengine      %s (%s)\nsetup       %s%s\ncell sizes  %s\n",
                      info.version, info.engine, absl::StrJoin(info.devices, ", "), digest,
                      digest.ends_with(client::kMainnetSetupDigest) ? " (mainnet)" : "",
                      absl::StrJoin(info.cell_sizes, ", "));
  if (info.max_blobs_per_request != 0) {
    absl::StrAppendFormat(
        &text, "limits      %d blobs, %d cells or %d openings in a request; %d bytes in a reply\n",
        info.max_blobs_per_request, info.max_cells_per_request, info.max_openings_per_request,
        info.max_response_bytes);
  }
  return text;
}

// Asks about whatever server is there, whichever setup it has and however it is doing.
absl::StatusOr<client::Client> Inspector(Clients& clients, const Settings& settings) {
  if (settings.local) return clients.Local(kDefaultCellSize);
  client::RemoteOptions options = clients.remote_options();
  if (settings.setup.empty()) options.setup_digest.clear();
  options.watch_health = false;
  return client::Connect(options);
}

}  // namespace

absl::Status Info(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Clients> clients, Clients::Create(settings));
  FK20_ASSIGN_OR_RETURN(const client::Client client, Inspector(*clients, settings));
  const absl::StatusOr<client::Info> info = client.GetInfo(settings.call);
  FK20_RETURN_IF_ERROR(clients->Explain(info.status()));
  return Print(settings.json ? ToJson(*info) : ToText(*info));
}

absl::Status Health(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Clients> clients, Clients::Create(settings));
  FK20_ASSIGN_OR_RETURN(const client::Client client, Inspector(*clients, settings));
  FK20_RETURN_IF_ERROR(clients->Explain(client.CheckHealth(settings.call)));
  return Print("SERVING\n");
}

}  // namespace fk20::cli
