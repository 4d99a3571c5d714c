// The server's log, on stderr. Any thread may write to it.
#pragma once

#include <cstdint>
#include <string_view>

namespace fk20 {

enum class LogFormat : uint8_t { kText, kJson };
enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

// Call once, before other threads start. gRPC's own messages then take the same form.
void StartLogging(LogFormat format, LogLevel level);

// Writes one line, and never blocks. `message` may hold any bytes: whatever could end the line is
// escaped. A line that keeps coming is written once a second.
void Log(LogLevel level, std::string_view message);

// Waits for the lines so far to be written, but not for long.
void FlushLog();

}  // namespace fk20
