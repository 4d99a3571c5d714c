#pragma once

#include <initializer_list>
#include <string_view>

namespace fk20::library {

// Writes the parts to stderr as one line, with control characters escaped. It allocates nothing and
// raises no signal, and drops the line rather than wait for room.
void Say(std::initializer_list<std::string_view> parts) noexcept;

void SetSilent(bool silent);

}  // namespace fk20::library
