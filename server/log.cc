#include "server/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/base/no_destructor.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/escaping.h"

namespace fk20 {
namespace {

struct Logger {
  spdlog::logger lines{"fk20d", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  LogFormat format = LogFormat::kText;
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

void Log(LogLevel level, std::string_view message) {
  Logger& logger = TheLogger();
  if (!logger.lines.should_log(ToSpdlog(level))) return;
  const std::string escaped =
      logger.format == LogFormat::kJson
          ? nlohmann::json(message).dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true,
                                         nlohmann::json::error_handler_t::replace)
          : absl::CHexEscape(message);
  logger.lines.log(ToSpdlog(level), spdlog::string_view_t(escaped));
}

}  // namespace fk20
