#include <malloc.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/output.h"
#include "client/errors.h"
#include "fk20_version.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

enum ExitCode { kSuccess = 0, kFalseClaim = 1, kBadInput = 2, kOutage = 3, kOtherFailure = 4 };

std::string Usage() {
  std::string text = "usage: fk20 COMMAND [FLAG...] [FILE...]\n\n";
  for (const Command& command : kCommands) {
    absl::StrAppendFormat(&text, "  %-12s%s\n", command.name, command.summary);
  }
  return text + R"(
A FILE may be a folder, or - for standard input. `fk20 COMMAND --help` lists the flags.
Exit codes: 1 a false proof, 2 bad input, 3 the service is down, slow, full or wrong, 4 any other.
)";
}

std::string Usage(const Command& command) {
  std::string text = absl::StrFormat("usage: fk20 %s%s\n\n%s.\n\n", command.name,
                                     command.flags & kShellArgument ? " SHELL"
                                     : command.flags & kFileFlags   ? " [FLAG...] FILE..."
                                                                    : " [FLAG...]",
                                     command.summary);
  Settings unused;
  for (const Flag& flag : Flags(unused, command.flags)) {
    absl::StrAppendFormat(&text, "  --%s%s%s\n      %s\n", flag.name, flag.value.empty() ? "" : "=",
                          flag.value, flag.help);
  }
  return text;
}

bool IsHelp(std::string_view argument) { return argument == "--help" || argument == "-h"; }

ExitCode Report(const absl::Status& status) {
  if (status.ok()) return kSuccess;
  std::cerr << "fk20: " << status.message() << "\n";
  if (IsFalseClaim(status)) return kFalseClaim;
  if (absl::IsInvalidArgument(status)) return kBadInput;
  return client::IsOutage(status) ? kOutage : kOtherFailure;
}

absl::Status Run(std::span<const std::string_view> arguments) {
  if (IsHelp(arguments[0]) || arguments[0] == "help") return Print(Usage());
  if (arguments[0] == "--version") return Print(absl::StrFormat("fk20 %s\n", kVersion));
  const Command* command = std::ranges::find(kCommands, arguments[0], &Command::name);
  if (command == std::end(kCommands)) {
    return formats::BadInput("%s is not a command; try fk20 --help",
                             absl::Utf8SafeCHexEscape(arguments[0]));
  }
  if (std::ranges::any_of(arguments, IsHelp)) return Print(Usage(*command));
  FK20_ASSIGN_OR_RETURN(const Settings settings,
                        ParseSettings(arguments.subspan(1), command->flags));
  return command->run(settings);
}

// Blobs are allocated on one thread and freed on another. By default each would be mapped and
// faulted in anew, and every thread would keep its own high-water mark of memory.
void TuneAllocator() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_ARENA_MAX, 2);
}

}  // namespace
}  // namespace fk20::cli

int main(int argc, char** argv) {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);  // gRPC's threads may still be using it.
  // What gRPC logs comes back in a call's status too.
  absl::InitializeLog();
  absl::SetStderrThreshold(std::getenv("GRPC_VERBOSITY") ? absl::LogSeverityAtLeast::kInfo
                                                         : absl::LogSeverityAtLeast::kFatal);
  if (argc < 2) {
    std::cerr << fk20::cli::Usage();
    return fk20::cli::kBadInput;
  }
  fk20::cli::TuneAllocator();
  return fk20::cli::Report(fk20::cli::Run(std::vector<std::string_view>(argv + 1, argv + argc)));
}
