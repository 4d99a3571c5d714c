// Runs one operation of libfk20 on packed bytes, at once or on a thread of its own. native.js packs
// them, and has checked their sizes.
#define FK20_PREFIXED_SYMBOLS
#include <fk20.h>
#include <node_api.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// native.js names them by their numbers.
enum {
  COMMIT,
  OPEN,
  PROVE_BLOB,
  EXTEND,
  PROVE_CELLS,
  RECOVER,
  VERIFY_OPENING,
  VERIFY_BLOBS,
  VERIFY_CELLS
};

enum {
  MOST_INPUTS = 4,
  ALL_CELLS = CELLS_PER_EXT_BLOB * BYTES_PER_CELL,
  ALL_PROOFS = CELLS_PER_EXT_BLOB * BYTES_PER_PROOF
};

// It owns copies of its inputs, since JavaScript may change or drop them while it runs.
typedef struct {
  uint32_t operation, count;
  void* in[MOST_INPUTS];
  char error[256];  // Empty on success.
  size_t size;
  uint8_t out[ALL_CELLS + ALL_PROOFS];
  napi_deferred promise;
  napi_threadsafe_function done;
  pthread_t thread;
  bool has_thread;
} Job;

static KZGSettings settings;

// After a failure the next call tries again.
static C_KZG_RET load_once(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  const C_KZG_RET code = settings.handle ? C_KZG_OK : fk20_load_mainnet_setup(&settings);
  pthread_mutex_unlock(&mutex);
  return code;
}

static C_KZG_RET operate(Job* job) {
  void *const *in = job->in, *out = job->out;
  void *y = job->out + BYTES_PER_PROOF, *proofs = job->out + ALL_CELLS;
  const KZGSettings* s = &settings;
  switch (job->operation) {
    case COMMIT:
      job->size = BYTES_PER_COMMITMENT;
      return blob_to_kzg_commitment(out, in[0], s);
    case OPEN:
      job->size = BYTES_PER_PROOF + BYTES_PER_FIELD_ELEMENT;
      return compute_kzg_proof(out, y, in[0], in[1], s);
    case PROVE_BLOB:
      job->size = BYTES_PER_PROOF;
      return compute_blob_kzg_proof(out, in[0], in[1], s);
    case EXTEND:
      job->size = ALL_CELLS;
      return compute_cells_and_kzg_proofs(out, NULL, in[0], s);
    case PROVE_CELLS:
      job->size = ALL_CELLS + ALL_PROOFS;
      return compute_cells_and_kzg_proofs(out, proofs, in[0], s);
    case RECOVER:
      job->size = ALL_CELLS + ALL_PROOFS;
      return recover_cells_and_kzg_proofs(out, proofs, in[0], in[1], job->count, s);
    case VERIFY_OPENING:
      job->size = sizeof(bool);
      return verify_kzg_proof(out, in[0], in[1], in[2], in[3], s);
    case VERIFY_BLOBS:
      job->size = sizeof(bool);
      return verify_blob_kzg_proof_batch(out, in[0], in[1], in[2], job->count, s);
    default:
      job->size = sizeof(bool);
      return verify_cell_kzg_proof_batch(out, in[0], in[1], in[2], in[3], job->count, s);
  }
}

static void perform(Job* job) {
  if (load_once() != C_KZG_OK || operate(job) != C_KZG_OK)
    snprintf(job->error, sizeof(job->error), "%s", fk20_last_error());
}

static void discard(Job* job) {
  for (int i = 0; i < MOST_INPUTS; ++i) free(job->in[i]);
  free(job);
}

// From the arguments (operation, count, ...inputs). NULL if it has thrown.
static Job* new_job(napi_env env, napi_callback_info info) {
  napi_value arguments[2 + MOST_INPUTS];
  size_t given = 2 + MOST_INPUTS;
  Job* job = calloc(1, sizeof(Job));
  bool sound = job && napi_get_cb_info(env, info, &given, arguments, NULL, NULL) == napi_ok &&
               napi_get_value_uint32(env, arguments[0], &job->operation) == napi_ok &&
               napi_get_value_uint32(env, arguments[1], &job->count) == napi_ok;
  for (size_t i = 0; sound && i < MOST_INPUTS && 2 + i < given; ++i) {
    void* data = NULL;
    size_t size = 0;
    sound = napi_get_buffer_info(env, arguments[2 + i], &data, &size) == napi_ok &&
            (size == 0 || (job->in[i] = malloc(size)));
    if (sound && size > 0) memcpy(job->in[i], data, size);
  }
  if (sound) return job;
  if (job) discard(job);
  napi_throw_error(env, NULL, "libfk20: out of memory");
  return NULL;
}

// The job's bytes, or an Error.
static napi_value outcome(napi_env env, const Job* job) {
  napi_value value = NULL;
  if (job->error[0]) {
    napi_create_string_utf8(env, job->error, NAPI_AUTO_LENGTH, &value);
    napi_create_error(env, NULL, value, &value);
  } else {
    napi_create_buffer_copy(env, job->size, job->out, NULL, &value);
  }
  return value;
}

static napi_value run(napi_env env, napi_callback_info info) {
  Job* job = new_job(env, info);
  if (!job) return NULL;
  perform(job);
  const napi_value value = outcome(env, job);
  if (job->error[0]) napi_throw(env, value);
  discard(job);
  return value;
}

// On JavaScript's thread. There is no `env` if that is ending.
static void settle(napi_env env, napi_value unused_callback, void* unused_context, void* data) {
  (void)unused_callback, (void)unused_context;
  Job* job = data;
  if (env)
    (job->error[0] ? napi_reject_deferred : napi_resolve_deferred)(env, job->promise,
                                                                   outcome(env, job));
}

// A worker that ends frees `done` after this, whoever still holds it.
static void finish(napi_env unused_env, void* data, void* unused_hint) {
  (void)unused_env, (void)unused_hint;
  Job* job = data;
  if (job->has_thread) pthread_join(job->thread, NULL);
  discard(job);
}

static void* work(void* data) {
  Job* job = data;
  perform(job);
  if (napi_call_threadsafe_function(job->done, job, napi_tsfn_nonblocking) == napi_ok) {
    napi_release_threadsafe_function(job->done, napi_tsfn_release);
  }
  return NULL;
}

// libuv's pool would not do: it has four threads, which files and name look-ups need too, and a
// call spends its time waiting for the service.
static napi_value start(napi_env env, napi_callback_info info) {
  Job* job = new_job(env, info);
  if (!job) return NULL;
  napi_value name, promise;
  napi_create_string_utf8(env, "fk20", NAPI_AUTO_LENGTH, &name);
  napi_create_promise(env, &job->promise, &promise);
  if (napi_create_threadsafe_function(env, NULL, NULL, name, 0, 1, job, finish, NULL, settle,
                                      &job->done) != napi_ok) {
    discard(job);  // The worker is ending.
    return NULL;
  }
  job->has_thread = pthread_create(&job->thread, NULL, work, job) == 0;
  if (!job->has_thread) work(job);  // A late answer is better than a failure.
  return promise;
}

static napi_value load(napi_env env, napi_callback_info unused) {
  (void)unused;
  if (load_once() != C_KZG_OK) napi_throw_error(env, NULL, fk20_last_error());
  return NULL;
}

static napi_value counts(napi_env env, napi_callback_info unused) {
  (void)unused;
  Fk20Counts values;
  fk20_get_counts(&values);
  napi_value bytes = NULL;
  napi_create_buffer_copy(env, sizeof(values), &values, NULL, &bytes);
  return bytes;
}

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {
      {.utf8name = "load", .method = load},
      {.utf8name = "run", .method = run},
      {.utf8name = "start", .method = start},
      {.utf8name = "counts", .method = counts},
  };
  napi_define_properties(env, exports, sizeof(functions) / sizeof(*functions), functions);
  return exports;
}
