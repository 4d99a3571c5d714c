#pragma once

#include <concepts>
#include <utility>

namespace fk20 {

template <typename Signature>
class FunctionRef;

// A function object that it neither owns nor copies, so passing one allocates nothing.
template <typename R, typename... Arguments>
class FunctionRef<R(Arguments...)> {
 public:
  template <std::invocable<Arguments...> Function>
  FunctionRef(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* erased, Arguments... arguments) -> R {
          return (*static_cast<const Function*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  R operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* function_;
  R (*call_)(const void*, Arguments...);
};

}  // namespace fk20
