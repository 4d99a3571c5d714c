#include "client/cli/settings.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "absl/flags/marshalling.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Format;

// False if the value is not one that the flag takes.
using Setter = std::function<bool(std::string_view)>;

struct Flag {
  int groups;
  std::string_view name;
  std::string_view value;  // What it takes. Empty for a switch.
  std::string_view help;
  Setter set;
};

template <typename T>
Setter Into(T& field) {
  return [&field](std::string_view text) {
    std::string error;
    return !text.empty() && absl::ParseFlag(text, &field, &error);
  };
}

template <typename T>
Setter Into(T& field, std::type_identity_t<T> least, std::type_identity_t<T> most) {
  return [=, &field](std::string_view text) {
    return Into(field)(text) && field >= least && field <= most;
  };
}

template <typename T>
Setter OneOf(T& field, std::vector<std::pair<std::string_view, T>> choices) {
  return [&field, choices = std::move(choices)](std::string_view text) {
    const auto found = std::ranges::find(choices, text, &std::pair<std::string_view, T>::first);
    if (found != choices.end()) field = found->second;
    return found != choices.end();
  };
}

bool ParseOutputs(std::string_view text, Outputs& outputs) {
  outputs = {};
  for (const std::string_view name : absl::StrSplit(text, ',')) {
    bool Outputs::* output = nullptr;
    const Setter choose = OneOf(output, {{"commitment", &Outputs::commitment},
                                         {"cell_proofs", &Outputs::cell_proofs},
                                         {"cells", &Outputs::cells},
                                         {"blob_proof", &Outputs::blob_proof}});
    if (!choose(name)) return false;
    outputs.*output = true;
  }
  return true;
}

// "3,8-11". The library checks them against the cell size.
bool ParseIndices(std::string_view text, std::vector<uint32_t>& indices) {
  indices.clear();
  for (const std::string_view range : absl::StrSplit(text, ',')) {
    const std::vector<std::string_view> ends = absl::StrSplit(range, absl::MaxSplits('-', 1));
    uint32_t first = 0, last = 0;
    if (!Into(first)(ends.front()) || !Into(last, first, kElementsPerBlob)(ends.back()))
      return false;
    while (first <= last) indices.push_back(first++);
  }
  return true;
}

std::vector<Flag> Flags(Settings& s) {
  using client::Priority;
  constexpr absl::Duration kTick = absl::Milliseconds(1);
  constexpr absl::Duration kForever = absl::InfiniteDuration();
  return {
      {kFileFlags, "output", "FILE", "Write here, atomically, and not to standard output. Also -o.",
       Into(s.output)},
      {kFormatFlags, "format", "auto|raw|hex|base64|json|tx|ssz",
       "What the files hold. The default tells by their content.",
       OneOf(s.format, {{"auto", Format::kAuto},
                        {"raw", Format::kRaw},
                        {"hex", Format::kHex},
                        {"base64", Format::kBase64},
                        {"json", Format::kJson},
                        {"tx", Format::kTransaction},
                        {"ssz", Format::kSsz}})},
      {kJsonFlags, "json", "", "Print JSON.", Into(s.json)},
      {kEncodeFlags, "hex", "", "Write a line of hex for each blob, and not raw bytes.",
       Into(s.hex)},
      {kUpgradeFlags, "binary", "", "Write one transaction as bytes, and not as hex.",
       Into(s.binary)},

      {kComputeFlags, "compute", "commitment,cell_proofs,cells,blob_proof",
       "Any of these. The default is the first two, and for recover the first three.",
       [&s](std::string_view text) { return ParseOutputs(text, s.call.outputs); }},
      {kComputeFlags, "cell_indices", "3,8-11,...", "Only these cells and cell proofs.",
       [&s](std::string_view text) { return ParseIndices(text, s.call.cell_indices); }},
      {kComputeFlags, "cell_size", "64|32|16",
       "Field elements per cell, for input that holds no cells. The default is 64.",
       OneOf<uint32_t>(s.call.cell_size, {{"64", 64}, {"32", 32}, {"16", 16}})},

      {kBenchFlags, "method", "prove|recover|verify",
       "Prove blobs, recover them from half of their cells, or verify their columns. The default "
       "is prove.",
       OneOf(s.method, {{"prove", BenchMethod::kProve},
                        {"recover", BenchMethod::kRecover},
                        {"verify", BenchMethod::kVerify}})},
      {kBenchFlags, "batch", "1..4096", "Blobs in a call. The default is 1.",
       Into(s.batch, 1, 4096)},
      {kBenchFlags, "columns", "1..512",
       "For verify: columns in a call, each with a cell of every blob. The default is 1.",
       Into(s.columns, 1, 512)},
      {kBenchFlags, "concurrency", "1..4096",
       "Calls in flight; with --rate, the most of them. The default is 1.",
       Into(s.concurrency, 1, 4096)},
      {kBenchFlags, "connections", "1..256",
       "Connections to each replica. The default is one for each call in flight, up to 8.",
       Into(s.connections, 1, 256)},
      {kBenchFlags, "rate", "BLOBS_PER_SECOND",
       "Send on a fixed schedule. The default sends a call when the last one returns.",
       Into(s.rate, 1e-3, 1e7)},
      {kBenchFlags, "duration", "DURATION", "How long to measure. The default is 10s.",
       Into(s.duration, kTick, absl::Hours(24))},
      {kBenchFlags, "warmup", "DURATION", "How long to send before that. The default is 1s.",
       Into(s.warmup, absl::ZeroDuration(), absl::Hours(24))},
      {kBenchFlags, "blobs", "1..65536", "Distinct random blobs to send. The default is 256.",
       Into(s.blobs, 1, 65536)},
      {kBenchFlags, "check", "0..65536",
       "How many of those to verify on this CPU afterwards. The default is 8.",
       Into(s.check, 0, 65536)},

      {kServerFlags, "server", "ADDRESS",
       "HOST:PORT, unix:PATH or a gRPC target. The default is $FK20_SERVER, or 127.0.0.1:50051.",
       Into(s.server)},
      {kServerFlags, "timeout", "DURATION", "How long a call may take. The default is 2m.",
       Into(s.call.timeout, kTick, kForever)},
      {kServerFlags, "attempts", "1..5",
       "The most tries for a call. By default they go on until --timeout, once the server has "
       "answered.",
       Into(s.attempts, 1, 5)},
      {kSafetyFlags | kBenchFlags, "priority", "urgent|normal|bulk", "The queue to wait in.",
       OneOf(s.call.priority, {{"urgent", Priority::kUrgent},
                               {"normal", Priority::kNormal},
                               {"bulk", Priority::kBulk}})},
      {kServerFlags, "tls", "", "Use TLS. The next four imply it.", Into(s.tls)},
      {kServerFlags, "tls_ca", "FILE", "Trust this PEM CA, and not the system's.", Into(s.tls_ca)},
      {kServerFlags, "tls_cert", "FILE", "Present this PEM certificate.", Into(s.tls_cert)},
      {kServerFlags, "tls_key", "FILE", "Its PEM private key.", Into(s.tls_key)},
      {kServerFlags, "tls_server_name", "NAME", "The name on the server's certificate.",
       Into(s.tls_server_name)},
      {kServerFlags, "token_file", "FILE",
       "Send this file's first bearer token. The default is the token in $FK20_TOKEN.",
       Into(s.token_file)},
      {kServerFlags, "setup", "FILE", "Expect, and use, this trusted setup in place of mainnet's.",
       Into(s.setup)},

      {kEngineFlags, "local", "", "Use this CPU, and no server.", Into(s.local)},
      {kSafetyFlags, "fallback", "", "Use this CPU when the server is down, slow or full.",
       Into(s.fallback)},
      {kSafetyFlags, "verify", "", "Verify the server's results on this CPU.", Into(s.verify)},
      {kEngineFlags, "table_mib", "MIB",
       "Memory for this CPU's tables: more proves faster and starts slower. The default is 32.",
       Into(s.table_mib)},
      {kEngineFlags, "threads", "0..1024", "Threads for this CPU. The default, 0, is all cores.",
       Into(s.threads, 0, 1024)},
  };
}

absl::Status Complete(Settings& settings, int groups) {
  if (!(groups & kFileFlags) && !settings.files.empty()) {
    return BadInput("unexpected argument %s", absl::Utf8SafeCHexEscape(settings.files[0]));
  }
  if ((groups & kFileFlags) && settings.files.empty()) {
    return BadInput("name a file or a folder, or - for standard input");
  }
  if (std::ranges::count(settings.files, "-") > 1) return BadInput("- may stand only once");
  if (settings.local && (!settings.server.empty() || settings.fallback || settings.verify)) {
    return BadInput("--local does not go with --server, --fallback or --verify");
  }
  if (settings.columns != 1 && settings.method != BenchMethod::kVerify) {
    return BadInput("--columns needs --method=verify");
  }
  if (!settings.local && settings.server.empty()) {
    const char* server = std::getenv("FK20_SERVER");
    settings.server = server && *server ? server : client::RemoteOptions().target;
  }
  settings.tls |= !settings.tls_ca.empty() || !settings.tls_cert.empty() ||
                  !settings.tls_key.empty() || !settings.tls_server_name.empty();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Settings> ParseSettings(std::span<const std::string_view> arguments, int groups) {
  Settings settings;
  const std::vector<Flag> flags = Flags(settings);
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view argument = *next++;
    if (argument == "--") {
      settings.files.insert(settings.files.end(), next, arguments.end());
      break;
    }
    if (argument == "-" || !argument.starts_with('-')) {
      settings.files.emplace_back(argument);
      continue;
    }
    const std::vector<std::string_view> parts = absl::StrSplit(argument, absl::MaxSplits('=', 1));
    std::string name(parts[0] == "-o" ? "output" : absl::StripPrefix(parts[0], "--"));
    std::ranges::replace(name, '-', '_');
    const auto flag = std::ranges::find(flags, name, &Flag::name);
    if (flag == flags.end() || !(flag->groups & groups)) {
      return BadInput("this command has no flag %s", absl::Utf8SafeCHexEscape(parts[0]));
    }
    std::string_view value = parts.size() == 2 ? parts[1] : "true";
    if (parts.size() == 1 && !flag->value.empty()) value = next == arguments.end() ? "" : *next++;
    if (!flag->set(value)) {
      return BadInput("--%s=%s: expected %s", name, absl::Utf8SafeCHexEscape(value),
                      flag->value.empty() ? "true or false" : flag->value);
    }
  }
  FK20_RETURN_IF_ERROR(Complete(settings, groups));
  return settings;
}

std::string DescribeFlags(int groups) {
  Settings unused;
  std::string text;
  for (const Flag& flag : Flags(unused)) {
    if (!(flag.groups & groups)) continue;
    absl::StrAppendFormat(&text, "  --%s%s%s\n      %s\n", flag.name, flag.value.empty() ? "" : "=",
                          flag.value, flag.help);
  }
  return text;
}

}  // namespace fk20::cli
