// The values of libfk20's variables. An error says what was expected.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "kernels/base/status.h"

namespace fk20::library {

// 1, true, t, yes, y or on, and their opposites, in either case.
Result<bool> ParseSwitch(std::string_view text);
Result<size_t> ParseCount(std::string_view text, size_t most);
// Its place among the choices.
Result<size_t> ParseChoice(std::string_view text, std::span<const std::string_view> choices);
// As Go and Abseil write them: "500ms", "1.5s", "1m30s" or "inf". Over a year counts as a year.
Result<std::chrono::nanoseconds> ParseTimeout(std::string_view text);
// The content of a file of up to 1 MiB.
Result<std::string> ReadSmallFile(const std::string& path);

std::string InCapitals(std::string_view text);

}  // namespace fk20::library
