#include "server/environment.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/internal/damerau_levenshtein_distance.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace fk20 {
namespace {

constexpr std::string_view kPrefix = "FK20_";
constexpr std::string_view kTestsPrefix = "FK20_TEST";

// Those of the engine, the clients, compose and the build, which may share the server's
// environment.
constexpr std::string_view kOthersVariables[] = {"FK20_SERVER",
                                                 "FK20_TOKEN",
                                                 "FK20_TLS",
                                                 "FK20_TLS_CA",
                                                 "FK20_TLS_SERVER_NAME",
                                                 "FK20_TIMEOUT",
                                                 "FK20_PRIORITY",
                                                 "FK20_TRUST",
                                                 "FK20_GPU",
                                                 "FK20_GPU_2",
                                                 "FK20_GPU_3",
                                                 "FK20_CUDA_ARCHS",
                                                 "FK20_VECTORS",
                                                 "FK20_PROMTOOL",
                                                 "FK20_QEMU",
                                                 "FK20_BUILDER",
                                                 "FK20_CPU_ISA",
                                                 "FK20_TRANSPORT",
                                                 "FK20_VERIFY",
                                                 "FK20_LOG",
                                                 "FK20_METRICS_FILE"};

std::string VariableOf(std::string_view flag) {
  return absl::StrCat(kPrefix, absl::AsciiStrToUpper(flag));
}

// The variable that `name` differs from in case and in at most two letters, or nothing.
std::string Nearest(std::string_view name, const FlagsByName& flags) {
  uint8_t least = 3;
  std::string nearest;
  for (const auto& [flag, unused] : flags) {
    const uint8_t distance = absl::strings_internal::CappedDamerauLevenshteinDistance(
        absl::AsciiStrToUpper(name), VariableOf(flag), least);
    if (distance < least) std::tie(least, nearest) = std::pair(distance, VariableOf(flag));
  }
  return nearest;
}

}  // namespace

std::string StrayVariable::Describe() const {
  return absl::StrCat(name, " is not a setting of fk20d",
                      probably.empty() ? "" : absl::StrCat("; did you mean ", probably, "?"));
}

absl::StatusOr<std::vector<StrayVariable>> ReadEnvironment(const FlagsByName& flags) {
  std::vector<StrayVariable> strays;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string_view> setting =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    const auto& [name, value] = setting;
    // Compose and Helm pass an empty value for a setting that was left out.
    if (!absl::StartsWithIgnoreCase(name, kPrefix) || value.empty()) continue;
    const auto flag = flags.find(absl::AsciiStrToLower(name.substr(kPrefix.size())));
    if (flag != flags.end() && name == VariableOf(flag->first)) {
      if (std::string error; !flag->second->ParseFrom(value, &error)) {
        return absl::InvalidArgumentError(absl::StrCat(name, ": ", error));
      }
    } else if (std::ranges::count(kOthersVariables, name) == 0 && !name.starts_with(kTestsPrefix)) {
      strays.push_back({name, Nearest(name, flags)});
    }
  }
  return strays;
}

}  // namespace fk20
