#include "client/cli/flags/settings.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "absl/flags/marshalling.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/formats/decimal.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Format;

using Setter = std::function<bool(std::string_view)>;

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

// For a flag that may be given again.
Setter Onto(std::vector<std::string>& list, bool has_commas = false) {
  return [&list, has_commas](std::string_view text) {
    for (const std::string_view item :
         absl::StrSplit(text, absl::MaxSplits(',', has_commas ? -1 : 0))) {
      list.emplace_back(item);
    }
    return true;
  };
}

bool ParseSlots(std::string_view text, SlotRange& slots) {
  const std::vector<std::string> ends = absl::StrSplit(text, absl::MaxSplits('-', 1));
  slots = {ends.front(), ends.back()};
  return std::ranges::all_of(ends, [](const std::string& end) {
    int64_t number = 0;
    return end == "head" || end == "finalized" || (absl::SimpleAtoi(end, &number) && number >= 0);
  });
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

// Empty unless the text is "0x" and the hex of that many bytes.
std::string ParseHex(std::string_view text, size_t size) {
  if (!formats::HasHexPrefix(text)) return "";
  const std::string bytes = formats::DecodeValue(std::string(text)).value_or("");
  return bytes.size() == size ? bytes : "";
}

bool ParsePoint(std::string_view text, std::string& point) {
  constexpr size_t kDigits = 2 * kBytesPerElement;
  if (formats::HasHexPrefix(text) && text.size() > 2 && text.size() <= 2 + kDigits) {
    point =
        ParseHex(absl::StrCat("0x", std::string(2 + kDigits - text.size(), '0'), text.substr(2)),
                 kBytesPerElement);
  } else {
    point = formats::ParseDecimal(text).value_or("");
  }
  return !point.empty() && !formats::FindBadElement(point);
}

// The indices_bitarray of engine_getBlobsV4, whose first byte has the cell 0 in its lowest bit.
bool ParseMask(std::string_view text, std::vector<uint32_t>& indices) {
  const std::string mask = ParseHex(text, formats::kColumns / 8);
  indices.clear();
  for (uint32_t i = 0; i < 8 * mask.size(); ++i) {
    if (mask[i / 8] >> i % 8 & 1) indices.push_back(i);
  }
  return !indices.empty();
}

bool ParseBlock(std::string_view text, formats::BlockId& block) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits(',', 1));
  block.root = ParseHex(parts.second, kBytesPerHash);
  return Into(block.slot.emplace())(parts.first) && !block.root.empty();
}

std::vector<Flag> AllFlags(Settings& s) {
  using client::Priority;
  constexpr absl::Duration kTick = absl::Milliseconds(1);
  constexpr absl::Duration kForever = absl::InfiniteDuration();
  return {
      {kFileFlags, "output", "FILE", "Write here, atomically, and not to standard output. Also -o.",
       Into(s.output)},
      {kBackfillFlags, "output_dir", "FOLDER",
       "Write one result for each file, atomically, in the same tree below this folder.",
       Into(s.output_dir)},
      {kBackfillFlags, "skip_existing", "", "Leave out the files whose result is there already.",
       Into(s.skip_existing)},
      {kBackfillFlags, "keep_going", "", "Report bad input, and do the rest.", Into(s.keep_going)},
      {kFormatFlags, "exclude", "PATTERN",
       "Leave out the files and folders that match, as in *.log. It may be given again.",
       Onto(s.exclude)},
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
      {kRowFlags, "jsonl", "", "Print JSON Lines: each result on a line of its own.",
       Into(s.jsonl)},
      {kEmitFlags, "no_blobs", "",
       "Leave blobs out of the JSON, and cells unless --compute has them.", Into(s.no_blobs)},
      {kEmitFlags, "emit", "results|blobs|columns",
       "Write each block's blobs or data columns as a node serves them. The default is results.",
       OneOf(s.emit,
             {{"results", Emit::kResults}, {"blobs", Emit::kBlobs}, {"columns", Emit::kColumns}})},
      {kEmitFlags, "block", "SLOT,0xROOT", "Write the columns of Gloas, for this block.",
       [&s](std::string_view text) { return ParseBlock(text, s.block); }},
      {kClaimFlags, "commitments", "FILE",
       "Take the commitments or their versioned hashes from this block, bid, transaction or list, "
       "or from a folder of them.",
       Into(s.commitments)},
      {kClaimFlags, "cell_mask", "0xMASK",
       "The 16 bytes with which engine_getBlobsV4 was asked for cells.",
       [&s](std::string_view text) { return ParseMask(text, s.cell_mask); }},
      {kOpenFlags, "point", "ELEMENT", "Where to open: below the modulus, in decimal or 0x hex.",
       [&s](std::string_view text) { return ParsePoint(text, s.point); }},
      {kProveFlags, "basis", "blob|coefficients",
       "Whether the input is evaluations, or 4096 coefficients with the constant term first.",
       OneOf(s.call.coefficients, {{"blob", false}, {"coefficients", true}})},
      {kEncodeFlags, "hex", "", "Write a line of hex for each blob, and not raw bytes.",
       Into(s.hex)},
      {kUpgradeFlags | kEmitFlags, "binary", "",
       "Write bytes: for upgrade one transaction, and for --emit SSZ.", Into(s.binary)},

      {kBeaconFlags, "beacon", "URL,...", "Read from these beacon nodes, in place of files.",
       Onto(s.beacon, /*has_commas=*/true)},
      {kBeaconFlags, "slots", "FIRST-LAST", "Each end is a number, head or finalized.",
       [&s](std::string_view text) { return ParseSlots(text, s.slots); }},
      {kBeaconFlags, "beacon_header", "HEADER",
       "Send the nodes this NAME: VALUE, or with @FILE each line of that file.",
       Onto(s.beacon_header)},
      {kBeaconFlags, "beacon_ca", "FILE", "For HTTPS, trust this PEM CA and not the system's.",
       Into(s.beacon_ca)},
      {kBeaconFlags, "beacon_requests", "1..64", "Requests in flight. The default is 4.",
       Into(s.beacon_requests, 1, 64)},
      {kBeaconFlags, "beacon_stall", "DURATION",
       "Give up on a reply that makes no headway for this long. The default is 10s.",
       Into(s.beacon_stall, absl::Seconds(1), absl::Hours(1))},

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

absl::Status CompleteOutput(Settings& settings, int groups) {
  const bool to_folder = !settings.output_dir.empty();
  if (to_folder && !settings.output.empty()) {
    return BadInput("--output does not go with --output_dir");
  }
  if (to_folder && std::ranges::count(settings.files, "-") > 0) {
    return BadInput("--output_dir names results for their files, and standard input has no name");
  }
  if (settings.skip_existing && !to_folder) return BadInput("--skip_existing needs --output_dir");
  settings.json |= settings.jsonl;
  if (settings.json && settings.binary) return BadInput("--binary does not go with JSON");
  if (settings.block.slot && settings.emit != Emit::kColumns) {
    return BadInput("--block needs --emit=columns");
  }
  if (settings.emit == Emit::kResults) {
    if (settings.binary && (groups & kEmitFlags)) return BadInput("--binary needs --emit");
    settings.json |= (to_folder || settings.no_blobs) && (groups & kRowFlags);
  } else if (settings.no_blobs || settings.call.outputs != Outputs{} ||
             settings.call.cell_size != kDefaultCellSize) {
    return BadInput("--emit does not go with --compute, --cell_size or --no_blobs");
  } else if (settings.emit == Emit::kBlobs && !settings.call.cell_indices.empty()) {
    return BadInput("--emit=blobs does not go with --cell_indices");
  }
  return absl::OkStatus();
}

absl::Status CompleteSource(const Settings& settings, int groups) {
  if (settings.beacon.empty()) {
    if (!settings.slots.first.empty() || !settings.beacon_header.empty()) {
      return BadInput("--slots and --beacon_header need --beacon");
    }
    if (!(groups & kFileFlags) || !settings.files.empty()) return absl::OkStatus();
    return BadInput("name a file or a folder, or - for standard input");
  }
  if (settings.slots.first.empty()) return BadInput("--beacon needs --slots");
  // The "file" may be the second half of a header that was not quoted.
  if (!settings.files.empty()) return BadInput("--beacon does not go with files");
  if (!settings.commitments.empty() || settings.block.slot || settings.call.coefficients) {
    return BadInput("--beacon does not go with --commitments, --block or --basis");
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Flag> Flags(Settings& settings, int groups) {
  std::vector<Flag> flags = AllFlags(settings);
  std::erase_if(flags, [&](const Flag& flag) { return !(flag.groups & groups); });
  return flags;
}

absl::Status Complete(Settings& settings, int groups) {
  FK20_RETURN_IF_ERROR(CompleteOutput(settings, groups));
  if ((groups & kOpenFlags) && settings.point.empty())
    return BadInput("give the --point to open at");
  if (!(groups & (kFileFlags | kShellArgument)) && !settings.files.empty()) {
    return BadInput("unexpected argument %s", absl::Utf8SafeCHexEscape(settings.files[0]));
  }
  FK20_RETURN_IF_ERROR(CompleteSource(settings, groups));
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

}  // namespace fk20::cli
