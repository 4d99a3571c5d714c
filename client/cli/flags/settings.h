// The command line, parsed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/client.h"
#include "client/formats/reader.h"
#include "client/remote.h"

namespace fk20::cli {

enum class BenchMethod : uint8_t { kProve, kRecover, kVerify };
enum class Emit : uint8_t { kResults, kBlobs, kColumns };

// A number, "head" or "finalized" at each end.
struct SlotRange {
  std::string first;
  std::string last;
};

// Each field has the name of its flag, and settings.cc says what it means.
struct Settings {
  std::vector<std::string> files;
  std::vector<std::string> exclude;
  formats::Format format = formats::Format::kAuto;
  std::string output;
  std::string output_dir;
  bool skip_existing = false;
  bool keep_going = false;
  bool json = false;  // Also with --jsonl.
  bool jsonl = false;
  bool no_blobs = false;
  bool hex = false;
  bool binary = false;
  Emit emit = Emit::kResults;
  formats::BlockId block;
  std::string commitments;
  std::vector<uint32_t> cell_mask;  // The indices of its set bits.
  std::string point;

  std::vector<std::string> beacon;  // These and the headers may hold keys, so no message has them.
  std::vector<std::string> beacon_header;
  std::string beacon_ca;
  size_t beacon_requests = 4;
  absl::Duration beacon_stall = absl::Seconds(10);
  SlotRange slots;

  std::string server;  // Empty with --local.
  bool tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_server_name;
  std::string token_file;
  std::string setup;
  int attempts = client::RemoteOptions().max_attempts;

  bool local = false;
  bool fallback = false;
  bool verify = false;
  size_t table_mib = 32;
  int threads = 0;

  // --compute, --basis, --cell_indices, --cell_size, --priority and --timeout.
  client::CallOptions call = {.timeout = absl::Minutes(2)};

  BenchMethod method = BenchMethod::kProve;
  size_t batch = 1;
  size_t columns = 1;
  size_t concurrency = 1;
  size_t connections = 0;
  double rate = 0;
  absl::Duration duration = absl::Seconds(10);
  absl::Duration warmup = absl::Seconds(1);
  size_t blobs = 256;
  size_t check = 8;
};

// The sets of flags that a command may take.
enum FlagGroup : uint32_t {
  kFileFlags = 1 << 0,  // And the files themselves.
  kFormatFlags = 1 << 1,
  kJsonFlags = 1 << 2,
  kServerFlags = 1 << 3,
  kEngineFlags = 1 << 4,
  kSafetyFlags = 1 << 5,
  kComputeFlags = 1 << 6,
  kBenchFlags = 1 << 7,
  kEncodeFlags = 1 << 8,
  kUpgradeFlags = 1 << 9,
  kBackfillFlags = 1 << 10,
  kRowFlags = 1 << 11,
  kEmitFlags = 1 << 12,
  kClaimFlags = 1 << 13,
  kProveFlags = 1 << 14,
  kOpenFlags = 1 << 15,
  kShellArgument = 1 << 16,
  kBeaconFlags = 1 << 17,
};

struct Flag {
  int groups;
  std::string_view name;
  std::string_view value;  // What it takes. Empty for a switch, which gets "true" or "false".
  std::string_view help;
  std::function<bool(std::string_view)> set;  // False if the value is not one that the flag takes.
};

// The flags of these groups, which write to `settings`.
std::vector<Flag> Flags(Settings& settings, int groups);

// Refuses flags that do not go together, and fills in what follows from them.
absl::Status Complete(Settings& settings, int groups);

// Takes --flag=value, --flag value and -o FILE, before or after the files.
absl::StatusOr<Settings> ParseSettings(std::span<const std::string_view> arguments, int groups);

}  // namespace fk20::cli
