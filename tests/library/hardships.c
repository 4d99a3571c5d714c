// Preloaded into a test's host, this rations what its libraries may have.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// How many more threads may be alive. One that ends gives its place back.
atomic_int threads_left = 1 << 20;

typedef struct {
  void* (*body)(void*);
  void* argument;
} Start;

static void* run_and_give_back(void* pointer) {
  const Start start = *(Start*)pointer;
  free(pointer);
  void* const result = start.body(start.argument);
  ++threads_left;
  return result;
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) {
  if (--threads_left < 0) {
    ++threads_left;
    return EAGAIN;
  }
  Start* const start = malloc(sizeof(Start));
  *start = (Start){body, argument};
  __typeof__(pthread_create)* const create = dlsym(RTLD_NEXT, "pthread_create");
  return create(thread, attributes, run_and_give_back, start);
}

static __attribute__((tls_model("initial-exec"))) _Thread_local int starved, refused;

void* __libc_malloc(size_t size);
void* malloc(size_t size) {
  if (!starved) return __libc_malloc(size);
  ++refused;
  errno = ENOMEM;
  return NULL;
}

// A call of any function of fk20.h, for a new thread to make.
typedef struct {
  int (*function)(void*, void*, void*, void*, void*, void*, void*);
  void* arguments[7];
  int code, allocations;
} Call;

static void make(Call* call) {
  void** const in = call->arguments;
  call->code = call->function(in[0], in[1], in[2], in[3], in[4], in[5], in[6]);
}

static void* make_starved(void* call) {
  starved = 1;
  make(call);
  starved = 0;
  ((Call*)call)->allocations = refused;
  return NULL;
}

static void* make_cancelled(void* call) {
  pthread_cancel(pthread_self());
  make(call);
  pthread_testcancel();
  abort();
}

static void on_new_thread(void* (*body)(void*), Call* call) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, body, call) != 0) abort();
  pthread_join(thread, NULL);
}

// Every malloc of the thread fails, from its start.
void call_without_memory(Call* call) { on_new_thread(make_starved, call); }
// The thread is to be cancelled at its first chance.
void call_and_cancel(Call* call) { on_new_thread(make_cancelled, call); }
