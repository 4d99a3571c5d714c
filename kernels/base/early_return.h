// Early returns, for the core's Status and Result and for Abseil's alike.
#pragma once

#include <utility>

#define FK20_RETURN_IF_ERROR(expression)                                        \
  do {                                                                          \
    if (auto fk20_status = (expression); !fk20_status.ok()) return fk20_status; \
  } while (false)

// FK20_ASSIGN_OR_RETURN(const Setup setup, LoadSetup(path));
#define FK20_ASSIGN_OR_RETURN(target, expression) \
  FK20_ASSIGN_OR_RETURN_VIA(FK20_CONCATENATE(fk20_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define FK20_ASSIGN_OR_RETURN_VIA(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) return std::move(result).status();        \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define FK20_CONCATENATE(a, b) FK20_CONCATENATE_EXPANDED(a, b)
#define FK20_CONCATENATE_EXPANDED(a, b) a##b
