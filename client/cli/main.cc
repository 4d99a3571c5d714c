#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/errors.h"
#include "fk20_version.h"

namespace fk20::cli {
namespace {

enum ExitCode { kSuccess = 0, kFalseClaim = 1, kBadInput = 2, kOutage = 3, kOtherFailure = 4 };

struct Command {
  std::string_view name;
  absl::Status (*run)(const Settings&);
  int flags;
  std::string_view summary;
};

constexpr int kBlobJob = kFileFlags | kFormatFlags | kServerFlags | kEngineFlags | kSafetyFlags;

constexpr Command kCommands[] = {
    {"prove", Prove, kBlobJob | kJsonFlags | kComputeFlags, "Compute commitments and cell proofs"},
    {"recover", Recover, kBlobJob | kJsonFlags | kComputeFlags,
     "Compute all cells and their proofs from half of the cells"},
    {"verify", Verify, kBlobJob | kJsonFlags, "Check the commitments and proofs that files carry"},
    {"upgrade", Upgrade, kBlobJob | kUpgradeFlags,
     "Give blob transactions the version-1 wrapper, with cell proofs"},
    {"encode", Encode, kFileFlags | kEncodeFlags, "Turn any file into blobs"},
    {"decode", Decode, kFileFlags | kFormatFlags, "Turn those blobs back into the file"},
    {"info", Info, kServerFlags | kEngineFlags | kJsonFlags, "Show a server's engine and limits"},
    {"health", Health, kServerFlags, "Exit with 0 if a server is serving"},
    {"bench", Bench, kServerFlags | kEngineFlags | kJsonFlags | kComputeFlags | kBenchFlags,
     "Put a server under load, and report throughput and latency"},
};

std::string Usage() {
  std::string text = "usage: fk20 COMMAND [FLAG...] [FILE...]\n\n";
  for (const Command& command : kCommands) {
    absl::StrAppendFormat(&text, "  %-9s%s\n", command.name, command.summary);
  }
  return text + R"(
A FILE may be a folder, or - for standard input. `fk20 COMMAND --help` lists the flags.
Exit codes: 1 a false proof, 2 bad input, 3 the service is down, slow, full or wrong, 4 any other.
)";
}

bool IsHelp(std::string_view argument) { return argument == "--help" || argument == "-h"; }

ExitCode Fail(const absl::Status& status) {
  std::cerr << "fk20: " << status.message() << "\n";
  if (status.GetPayload(kFalseClaimPayload)) return kFalseClaim;
  if (absl::IsInvalidArgument(status)) return kBadInput;
  return client::IsOutage(status) ? kOutage : kOtherFailure;
}

ExitCode Run(std::span<const std::string_view> arguments) {
  if (arguments.empty()) {
    std::cerr << Usage();
    return kBadInput;
  }
  if (IsHelp(arguments[0]) || arguments[0] == "help") {
    std::cout << Usage();
    return kSuccess;
  }
  if (arguments[0] == "--version") {
    std::cout << "fk20 " << kVersion << "\n";
    return kSuccess;
  }
  const Command* command = std::ranges::find(kCommands, arguments[0], &Command::name);
  if (command == std::end(kCommands)) {
    return Fail(formats::BadInput("%s is not a command; try fk20 --help",
                                  absl::Utf8SafeCHexEscape(arguments[0])));
  }
  if (std::ranges::any_of(arguments, IsHelp)) {
    std::cout << absl::StrFormat("usage: fk20 %s [FLAG...]%s\n\n%s.\n\n%s", command->name,
                                 command->flags & kFileFlags ? " FILE..." : "", command->summary,
                                 DescribeFlags(command->flags));
    return kSuccess;
  }
  const absl::StatusOr<Settings> settings = ParseSettings(arguments.subspan(1), command->flags);
  const absl::Status status = settings.ok() ? command->run(*settings) : settings.status();
  return status.ok() ? kSuccess : Fail(status);
}

}  // namespace
}  // namespace fk20::cli

int main(int argc, char** argv) {
  // What gRPC logs comes back in a call's status too.
  absl::InitializeLog();
  absl::SetStderrThreshold(std::getenv("GRPC_VERBOSITY") ? absl::LogSeverityAtLeast::kInfo
                                                         : absl::LogSeverityAtLeast::kFatal);
  return fk20::cli::Run(std::vector<std::string_view>(argv + 1, argv + argc));
}
