// One call of a native method: its arrays, and its Java exception.
#pragma once

#include <jni.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <string>
#include <vector>

#define FK20_PREFIXED_SYMBOLS
#include "client/c/fk20.h"

namespace fk20::java {

// Unwinds to the native method once a Java exception is pending.
struct Thrown {};

class Call {
 public:
  // Returns what `body` returns, or zero with an exception pending.
  template <typename Body>
  static auto Run(JNIEnv* env, Body body) noexcept {
    const Call call(env);
    try {
      return body(call);
    } catch (const Thrown&) {
    } catch (const std::bad_alloc&) {
      env->ThrowNew(env->FindClass("java/lang/OutOfMemoryError"), "libfk20");
    }
    return decltype(body(call))();
  }

  [[noreturn]] void Throw(const char* message,
                          const char* type = "java/lang/RuntimeException") const {
    env_->ThrowNew(Class(type), message);
    throw Thrown();
  }

  [[noreturn]] void Throw(C_KZG_RET code, const std::string& message) const {
    const jstring text = Checked(env_->NewStringUTF(message.c_str()));
    env_->Throw(static_cast<jthrowable>(
        New("ethereum/ckzg4844/CKZGException", "(ILjava/lang/String;)V", jint{code}, text)));
    throw Thrown();
  }

  // Throws what jc-kzg-4844 throws when `what` fails, if it has.
  void Check(C_KZG_RET code, const std::string& what) const {
    if (code != C_KZG_OK) Throw(code, "There was an error " + what + ".");
  }

  void CheckSize(const char* what, uint64_t size, uint64_t expected) const {
    if (size == expected) return;
    Throw(C_KZG_BADARGS, std::string("Invalid ") + what + " size. Expected " +
                             std::to_string(expected) + " bytes but got " + std::to_string(size) +
                             ".");
  }

  size_t Length(jarray array) const { return env_->GetArrayLength(NotNull(array)); }

  // A copy of an array that must hold `count` values.
  template <typename T>
  std::vector<T> Read(const char* what, jbyteArray array, uint64_t count = 1) const {
    // No array is as long as a count that would overflow.
    CheckSize(what, Length(array), std::min<uint64_t>(count, UINT32_MAX) * sizeof(T));
    std::vector<T> values(count);
    env_->GetByteArrayRegion(array, 0, Length(array), reinterpret_cast<jbyte*>(values.data()));
    return values;
  }

  std::vector<uint64_t> Read(jlongArray array) const {
    std::vector<uint64_t> values(Length(array));
    env_->GetLongArrayRegion(array, 0, values.size(), reinterpret_cast<jlong*>(values.data()));
    return values;
  }

  // As the bytes of a file's name.
  std::string Read(jstring text) const {
    const jmethodID get_bytes =
        Checked(env_->GetMethodID(Class("java/lang/String"), "getBytes", "()[B"));
    const auto bytes =
        static_cast<jbyteArray>(Checked(env_->CallObjectMethod(NotNull(text), get_bytes)));
    const std::vector<char> name = Read<char>("path", bytes, Length(bytes));
    return {name.begin(), name.end()};
  }

  template <typename T>
  jbyteArray Write(const T* values, size_t count = 1) const {
    const jbyteArray array = Checked(env_->NewByteArray(count * sizeof(T)));
    env_->SetByteArrayRegion(array, 0, count * sizeof(T), reinterpret_cast<const jbyte*>(values));
    return array;
  }

  jobject New(const char* name, const char* signature, auto... arguments) const {
    const jclass type = Class(name);
    const jmethodID constructor = Checked(env_->GetMethodID(type, "<init>", signature));
    return Checked(env_->NewObject(type, constructor, arguments...));
  }

 private:
  explicit Call(JNIEnv* env) : env_(env) {}

  template <typename T>
  T Checked(T result) const {
    if (env_->ExceptionCheck()) throw Thrown();
    return result;
  }

  template <typename T>
  T NotNull(T argument) const {
    if (argument == nullptr) Throw("An argument is null.", "java/lang/NullPointerException");
    return argument;
  }

  jclass Class(const char* name) const { return Checked(env_->FindClass(name)); }

  JNIEnv* const env_;
};

}  // namespace fk20::java
