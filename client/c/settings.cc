#include "client/c/settings.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/token_file.h"
#include "kernels/status_macros.h"

namespace fk20::library {
namespace {

using client::Priority;
using Value = const std::string&;

constexpr size_t kLargestFile = 1 << 20;
constexpr size_t kFallbackTableMib = 64;

absl::Status ReadFile(Value path, std::string& content) {
  std::ifstream file(path, std::ios::binary);
  content.resize(kLargestFile + 1);
  content.resize(file.read(content.data(), content.size()).gcount());
  if (content.size() > kLargestFile) return absl::InvalidArgumentError("the file is over 1 MiB");
  return file.eof() ? absl::OkStatus() : absl::ErrnoToStatus(errno, "cannot read the file");
}

absl::Status Expect(bool holds, std::string_view what) {
  return holds ? absl::OkStatus() : absl::InvalidArgumentError(absl::StrCat("expected ", what));
}

template <typename T>
absl::Status ReadCount(Value text, T most, T& count) {
  return Expect(absl::SimpleAtoi(text, &count) && std::cmp_greater_equal(count, 0) && count <= most,
                absl::StrCat("a number from 0 to ", most));
}

template <typename T>
absl::Status ReadChoice(Value text, const std::map<std::string_view, T>& choices, T& choice) {
  const auto found = choices.find(text);
  if (found != choices.end()) choice = found->second;
  const auto name = [](std::string* out, const auto& pair) { out->append(pair.first); };
  return Expect(found != choices.end(), absl::StrJoin(choices, " or ", name));
}

// The settings while they are being read.
struct Draft : Settings {
  client::RemoteOptions remote;
  client::TlsOptions& tls() { return remote.tls ? *remote.tls : remote.tls.emplace(); }
};

absl::Status Copy(Value text, std::string& into) {
  into = text;
  return absl::OkStatus();
}

absl::Status ReadTokenFile(Value path, Draft& draft) {
  std::string text;
  FK20_RETURN_IF_ERROR(ReadFile(path, text));
  draft.remote.token = client::FirstToken(text);
  return Expect(!draft.remote.token.empty(), "a token in the file");
}

absl::Status ReadTls(Value text, Draft& draft) {
  bool on = false;
  FK20_RETURN_IF_ERROR(Expect(absl::SimpleAtob(text, &on), "1 or 0"));
  if (on) draft.tls();
  return absl::OkStatus();
}

absl::Status ReadTimeout(Value text, Draft& draft) {
  return Expect(absl::ParseDuration(text, &draft.timeout) && draft.timeout > absl::ZeroDuration(),
                "a duration such as 500ms or 2s");
}

struct Variable {
  const char* name;
  absl::Status (*read)(Value, Draft&);
};

constexpr Variable kVariables[] = {
    {"FK20_SERVER", [](Value v, Draft& d) { return Copy(v, d.remote.target); }},
    {"FK20_TOKEN", [](Value v, Draft& d) { return Copy(v, d.remote.token); }},
    {"FK20_TOKEN_FILE", ReadTokenFile},
    {"FK20_TLS", ReadTls},
    {"FK20_TLS_CA", [](Value v, Draft& d) { return ReadFile(v, d.tls().root_certificates); }},
    {"FK20_TLS_CERT", [](Value v, Draft& d) { return ReadFile(v, d.tls().certificate); }},
    {"FK20_TLS_KEY", [](Value v, Draft& d) { return ReadFile(v, d.tls().private_key); }},
    {"FK20_TLS_SERVER_NAME", [](Value v, Draft& d) { return Copy(v, d.tls().server_name); }},
    {"FK20_TIMEOUT", ReadTimeout},
    {"FK20_PRIORITY",
     [](Value v, Draft& d) {
       return ReadChoice<Priority>(v,
                                   {{"urgent", Priority::kUrgent},
                                    {"normal", Priority::kNormal},
                                    {"bulk", Priority::kBulk}},
                                   d.priority);
     }},
    {"FK20_TRUST",
     [](Value v, Draft& d) {
       return ReadChoice<Trust>(
           v, {{"none", Trust::kNone}, {"proofs", Trust::kProofs}, {"verdicts", Trust::kVerdicts}},
           d.trust);
     }},
    {"FK20_THREADS", [](Value v, Draft& d) { return ReadCount(v, 1024, d.threads); }},
    {"FK20_TABLE_MIB", [](Value v, Draft& d) { return ReadCount<size_t>(v, 65536, d.table_mib); }},
    {"FK20_CPU_ISA", [](Value v, Draft& d) { return Copy(v, d.cpu_isa); }},
};

}  // namespace

Variables ReadVariables() {
  Variables variables;
  for (const Variable& variable : kVariables) {
    const char* value = std::getenv(variable.name);
    if (value != nullptr && *value != '\0') variables[variable.name] = value;
  }
  return variables;
}

absl::StatusOr<Settings> ParseSettings(const Variables& variables) {
  Draft draft;
  for (const auto& [name, read] : kVariables) {
    if (!variables.contains(name)) continue;
    if (const absl::Status status = read(variables.at(name), draft); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(name, ": ", status.message()));
    }
  }
  if (variables.contains("FK20_SERVER")) {
    draft.service = draft.remote;
    if (draft.table_mib == 0) draft.table_mib = kFallbackTableMib;
  }
  return static_cast<Settings>(draft);
}

}  // namespace fk20::library
