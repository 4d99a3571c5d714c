// The commands of fk20. Each returns the error that ends it, and main turns that into an exit code.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "client/cli/settings.h"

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
    {"prove", Prove, kRowJob | kComputeFlags | kEmitFlags | kProveFlags,
     "Compute commitments and cell proofs"},
    {"recover", Recover, kRowJob | kComputeFlags | kEmitFlags | kClaimFlags,
     "Compute all cells and their proofs from half of the cells"},
    {"verify", Verify, kRowJob | kClaimFlags, "Check the commitments and proofs that files carry"},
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

// A proof or a commitment is false. A payload marks the error, so that no status code from a server
// or a proxy can be taken for it.
inline constexpr std::string_view kFalseClaimPayload = "fk20/false_claim";

inline absl::Status FalseClaim(std::string_view message) {
  absl::Status status = absl::AbortedError(message);
  status.SetPayload(kFalseClaimPayload, absl::Cord());
  return status;
}

inline bool IsFalseClaim(const absl::Status& status) {
  return status.GetPayload(kFalseClaimPayload).has_value();
}

}  // namespace fk20::cli
