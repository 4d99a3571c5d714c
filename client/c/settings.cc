#include "client/c/settings.h"

#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#endif

#include <algorithm>
#include <numeric>
#include <utility>

#include "client/c/token_file.h"
#include "client/c/values.h"
#include "kernels/engine/prove/comb_choice.h"

namespace fk20::library {
namespace {

using Text = const std::string&;

template <typename T, typename U>
Status Set(T& setting, Result<U> value) {
  if (!value.ok()) return value.status();
  setting = static_cast<T>(*std::move(value));
  return {};
}

template <std::string Settings::* kSetting>
Status SetText(Text text, Settings& settings) {
  settings.*kSetting = text;
  return {};
}

template <std::string Settings::* kSetting>
Status SetPem(Text path, Settings& settings) {
  settings.tls = true;
  return Set(settings.*kSetting, ReadSmallFile(path));
}

Status SetTokenFile(Text path, Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::string content, ReadSmallFile(path));
  settings.token = FirstToken(content);
  return settings.token.empty() ? Invalid("expected a token in the file") : Status();
}

Status SetServerName(Text name, Settings& settings) {
  settings.tls = true;
  settings.tls_server_name = name;
  return {};
}

// Whoever sets it wants more than the default.
Status SetVerifier(Text text, Settings& settings) {
  settings.verifier = Verifier::kBoth;
  return Set(settings.verifier, ParseChoice(text, kVerifierNames));
}

Status SetTableMib(Text text, Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const size_t mib, ParseCount(text, 65536));
  if (mib != 0 && mib << 20 < kLeastTableBytes) {
    return Invalid("the tables need at least ", kLeastTableBytes >> 20, " MiB");
  }
  settings.table_mib = mib;
  return {};
}

Status SetIsa(Text text, Settings& settings) {
  FK20_ASSIGN_OR_RETURN(settings.cpu_code, ChooseCpuCode(text));
  return {};
}

struct Variable {
  std::string_view name;
  Status (*set)(Text, Settings&);
  std::string_view otherwise = "using the CPU";  // What a wrong value leads to.
};

constexpr std::string_view kUsingCpu = Variable().otherwise, kUsingDefault = "using its default";
constexpr std::string_view kPriorityNames[] = {"normal", "urgent", "bulk"};

constexpr Variable kVariables[] = {
    {"FK20_SERVER", SetText<&Settings::server>},
    {"FK20_TRANSPORT", SetText<&Settings::transport>},
    {"FK20_TOKEN", SetText<&Settings::token>},
    {"FK20_TOKEN_FILE", SetTokenFile},
    {"FK20_TLS", [](Text t, Settings& s) { return Set(s.tls, ParseSwitch(t)); }},
    {"FK20_TLS_CA", SetPem<&Settings::tls_ca>},
    {"FK20_TLS_CERT", SetPem<&Settings::tls_cert>},
    {"FK20_TLS_KEY", SetPem<&Settings::tls_key>},
    {"FK20_TLS_SERVER_NAME", SetServerName},
    {"FK20_TIMEOUT", [](Text t, Settings& s) { return Set(s.timeout, ParseTimeout(t)); }},
    {"FK20_PRIORITY",
     [](Text t, Settings& s) { return Set(s.priority, ParseChoice(t, kPriorityNames)); }},
    {"FK20_TRUST", [](Text t, Settings& s) { return Set(s.trust, ParseChoice(t, kTrustNames)); }},
    {"FK20_VERIFY", SetVerifier, "using both"},
    {"FK20_THREADS", [](Text t, Settings& s) { return Set(s.threads, ParseCount(t, 1024)); },
     kUsingDefault},
    {"FK20_TABLE_MIB", SetTableMib, kUsingDefault},
    {"FK20_CPU_ISA", SetIsa, kUsingDefault},
    {"FK20_METRICS_FILE", SetText<&Settings::metrics_file>},
    {"FK20_LOG", [](Text t, Settings& s) { return Set(s.announces, ParseSwitch(t)); },
     kUsingDefault},
};

// Those of this project's builds and tests.
bool IsForDevelopment(std::string_view name) {
  return name.starts_with("FK20_TEST") || name == "FK20_VECTORS" || name == "FK20_CUDA_ARCHS" ||
         name == "FK20_PROMTOOL" || name == "FK20_QEMU" || name == "FK20_BUILDER";
}

// Levenshtein's.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

std::string DescribeStray(std::string_view name) {
  const auto distance = [&](const Variable& known) {
    return EditDistance(InCapitals(name), known.name);
  };
  const Variable& nearest = *std::ranges::min_element(kVariables, {}, distance);
  return Cat(name, " is not a setting of libfk20",
             distance(nearest) <= 2 ? Cat("; did you mean ", nearest.name, "?") : "");
}

}  // namespace

Variables ReadVariables() {
#ifdef __APPLE__
  char** const environ = *_NSGetEnviron();
#endif
  Variables variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting = *entry, name = setting.substr(0, setting.find('='));
    if (InCapitals(name.substr(0, 5)) != "FK20_" || IsForDevelopment(name)) continue;
    if (setting.size() > name.size() + 1) variables.emplace(name, setting.substr(name.size() + 1));
  }
  return variables;
}

bool WantsSilence(const Variables& variables) {
  const auto log = variables.find("FK20_LOG");
  if (log == variables.end()) return false;
  const Result<bool> on = ParseSwitch(log->second);
  return on.ok() && !*on;
}

Settings ParseSettings(const Variables& variables) {
  Settings settings{.announces = !variables.empty()};
  for (const auto& [name, value] : variables) {
    if (std::ranges::count(kVariables, name, &Variable::name) == 0) {
      settings.complaints.push_back(DescribeStray(name));
    }
  }
  for (const Variable& variable : kVariables) {
    const auto value = variables.find(std::string(variable.name));
    if (value == variables.end()) continue;
    const Status status = variable.set(value->second, settings);
    if (status.ok()) continue;
    settings.complaints.push_back(
        Cat(variable.name, ": ", status.message(), "; ", variable.otherwise));
    if (variable.otherwise == kUsingCpu) settings.server.clear();
  }
  if (variables.contains("FK20_TLS_CERT") != variables.contains("FK20_TLS_KEY")) {
    settings.complaints.push_back(Cat("FK20_TLS_CERT and FK20_TLS_KEY go together; ", kUsingCpu));
    settings.server.clear();
  }
  // Beside a trusted service they are only for outages.
  constexpr size_t kFallbackTableMib = 64;
  if (settings.table_mib == 0 && !settings.server.empty() && settings.trust != Trust::kNone) {
    settings.table_mib = kFallbackTableMib;
  }
  return settings;
}

}  // namespace fk20::library
