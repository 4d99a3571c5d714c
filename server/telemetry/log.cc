#include "server/telemetry/log.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "absl/base/no_destructor.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/telemetry/stderr_sink.h"

namespace fk20 {
namespace {

constexpr size_t kLongestMessage = 2000;

// Lines that start alike, but for their numbers, may come in a burst and then once a second. Any
// thread may use it.
class RepeatLimiter {
 public:
  // How many such lines were left out before this one, or nothing if it is left out too.
  std::optional<size_t> Admit(std::string_view message) {
    constexpr absl::Duration kInterval = absl::Seconds(1), kBurst = absl::Seconds(20);
    std::string shape(message);
    std::erase_if(shape, absl::ascii_isdigit);
    const size_t hash = std::hash<std::string>()(shape.substr(0, 32));
    const absl::Time now = absl::Now();
    const std::lock_guard lock(mutex_);
    Kind& kind = kinds_[hash % kinds_.size()];
    kind.paid_until = std::clamp(kind.paid_until, now, now + kBurst);
    if (kind.paid_until + kInterval > now + kBurst) {
      ++kind.left_out;
      return std::nullopt;
    }
    kind.paid_until += kInterval;
    return std::exchange(kind.left_out, 0);
  }

 private:
  struct Kind {
    absl::Time paid_until;
    size_t left_out = 0;
  };
  std::mutex mutex_;
  std::array<Kind, 1021> kinds_;  // Guarded by mutex_.
};

struct Logger {
  std::shared_ptr<StderrSink> sink = std::make_shared<StderrSink>();
  spdlog::logger lines{"fk20d", sink};
  LogFormat format = LogFormat::kText;
  RepeatLimiter repeats;
};

Logger& TheLogger() {
  static absl::NoDestructor<Logger> logger;
  return *logger;
}

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  return kLevels.at(static_cast<size_t>(level));
}

// gRPC logs through Abseil. What it calls information includes every failed handshake.
class AbseilSink : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    const absl::LogSeverity severity = entry.log_severity();
    Log(severity == absl::LogSeverity::kInfo      ? LogLevel::kDebug
        : severity == absl::LogSeverity::kWarning ? LogLevel::kWarning
                                                  : LogLevel::kError,
        entry.text_message());
  }
};

}  // namespace

void StartLogging(LogFormat format, LogLevel level) {
  Logger& logger = TheLogger();
  logger.format = format;
  logger.lines.set_level(ToSpdlog(level));
  logger.lines.set_pattern(format == LogFormat::kJson
                               ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})"
                               : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                           spdlog::pattern_time_type::utc);

  static absl::NoDestructor<AbseilSink> sink;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(sink.get());
}

void FlushLog() { TheLogger().sink->WaitUntilWritten(std::chrono::milliseconds(500)); }

void Log(LogLevel level, std::string_view text) {
  Logger& logger = TheLogger();
  if (!logger.lines.should_log(ToSpdlog(level))) return;
  const std::optional<size_t> left_out = logger.repeats.Admit(text);
  if (!left_out) return;
  std::string message(text.substr(0, kLongestMessage));
  if (*left_out > 0)
    absl::StrAppend(&message, " (after ", *left_out, " like it that were left out)");
  const std::string escaped =
      logger.format == LogFormat::kJson
          ? nlohmann::json(message).dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true,
                                         nlohmann::json::error_handler_t::replace)
          : absl::CHexEscape(message);
  logger.lines.log(ToSpdlog(level), spdlog::string_view_t(escaped));
}

}  // namespace fk20
