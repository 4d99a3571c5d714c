// The commands of fk20. Each returns the error that ends it, and main turns that into an exit code.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "client/cli/flags/settings.h"
#include "client/cli/output/false_claim.h"

namespace fk20::cli {

absl::Status Prove(const Settings& settings);
absl::Status Recover(const Settings& settings);
absl::Status Verify(const Settings& settings);
absl::Status Open(const Settings& settings);
absl::Status Upgrade(const Settings& settings);
absl::Status Encode(const Settings& settings);
absl::Status Decode(const Settings& settings);
absl::Status Info(const Settings& settings);
absl::Status Health(const Settings& settings);
absl::Status Bench(const Settings& settings);
absl::Status Completion(const Settings& settings);

struct Command {
  std::string_view name;
  absl::Status (*run)(const Settings&);
  int flags;
  std::string_view summary;
};

inline constexpr int kBlobJob =
    kFileFlags | kFormatFlags | kServerFlags | kEngineFlags | kSafetyFlags | kBackfillFlags;
inline constexpr int kRowJob = kBlobJob | kJsonFlags | kRowFlags;

inline constexpr Command kCommands[] = {
    {"prove", Prove, kRowJob | kComputeFlags | kEmitFlags | kProveFlags | kBeaconFlags,
     "Compute commitments and cell proofs"},
    {"recover", Recover, kRowJob | kComputeFlags | kEmitFlags | kClaimFlags | kBeaconFlags,
     "Compute all cells and their proofs from half of the cells"},
    {"verify", Verify, kRowJob | kClaimFlags | kBeaconFlags,
     "Check the commitments and proofs that files carry"},
    {"open", Open, kRowJob | kOpenFlags, "Prove the value of each blob at a point"},
    {"upgrade", Upgrade, kBlobJob | kUpgradeFlags,
     "Give blob transactions the version-1 wrapper, with cell proofs"},
    {"encode", Encode, kFileFlags | kEncodeFlags, "Turn any file into blobs"},
    {"decode", Decode, kFileFlags | kFormatFlags, "Turn those blobs back into the file"},
    {"info", Info, kServerFlags | kEngineFlags | kJsonFlags,
     "Show the engine and limits of a server"},
    {"health", Health, kServerFlags, "Exit with 0 if a server is serving"},
    {"bench", Bench, kServerFlags | kEngineFlags | kJsonFlags | kComputeFlags | kBenchFlags,
     "Put a server under load, and report throughput and latency"},
    {"completion", Completion, kShellArgument, "Print the completion script for bash, zsh or fish"},
};

}  // namespace fk20::cli
