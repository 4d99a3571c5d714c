// libckzg4844jni.so, the one file that jc-kzg-4844 unpacks. Alone in its folder it could not find
// libfk20, so it has Java load libfk20jni.so, where the JVM then finds the native methods.
#include <jni.h>

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  // After a failure an exception is pending, and the JVM throws it.
  const jclass libraries = env->FindClass("fk20/NativeLibraries");
  const jmethodID load = libraries ? env->GetStaticMethodID(libraries, "load", "()V") : nullptr;
  if (load != nullptr) env->CallStaticVoidMethodA(libraries, load, nullptr);
  return JNI_VERSION_1_8;
}
