// The runner of conformance.py for the C functions. With -DBY_NAME it opens them by name, from
// the file that is its second argument.
#include <dlfcn.h>
#include <fk20.h>
#include <stdlib.h>
#include <string.h>

#ifdef BY_NAME
static void* library;
#define CALL(name, ...) ((__typeof__(name)*)dlsym(library, #name))(__VA_ARGS__)
#else
#define CALL(name, ...) name(__VA_ARGS__)
#endif

static bool sized_rightly;
static uint64_t count;  // Of the values in each argument.
static void* arguments[4];
static int taken;

// The next argument's values, back to back. A size of 0 means cell indices.
static void* next(size_t size) {
  char *text = strtok(NULL, " \n"), *rest = NULL;
  uint8_t* values = malloc(4 * strlen(text) + 8);
  uint64_t n = 0;
  for (char* word = strtok_r(text, ",-", &rest); word; word = strtok_r(NULL, ",", &rest), ++n) {
    if (size == 0) {
      ((uint64_t*)values)[n] = strtoull(word, NULL, 10);
    } else if ((sized_rightly &= strlen(word) == 2 + 2 * size)) {
      for (size_t i = 0; i < size; ++i) {
        values[n * size + i] = strtol((char[]){word[2 + 2 * i], word[3 + 2 * i], 0}, NULL, 16);
      }
    }
  }
  sized_rightly &= taken == 0 || n == count;
  count = n;
  return arguments[taken++] = values;
}

static struct {
  Cell cells[CELLS_PER_EXT_BLOB];
  KZGProof proofs[CELLS_PER_EXT_BLOB];
} out;

static void answer(const char* name, const KZGSettings* s) {
  enum { INDEX = 0, ELEMENT = 32, POINT = 48, CELL = BYTES_PER_CELL, BLOB = BYTES_PER_BLOB };
  void **in = arguments, *first = &out, *y = out.cells[0].bytes + POINT;
  C_KZG_RET code = C_KZG_ERROR;
  size_t size = 0;
  bool ok = false;
#define CASE(text, inputs, bytes, ...) \
  if (strcmp(name, text) == 0 && (inputs, size = bytes, sized_rightly)) code = CALL(__VA_ARGS__, s)
  CASE("blob_to_kzg_commitment", next(BLOB), POINT, blob_to_kzg_commitment, first, in[0]);
  CASE("compute_kzg_proof", (next(BLOB), next(ELEMENT)), POINT + ELEMENT, compute_kzg_proof, first,
       y, in[0], in[1]);
  CASE("compute_blob_kzg_proof", (next(BLOB), next(POINT)), POINT, compute_blob_kzg_proof, first,
       in[0], in[1]);
  CASE("compute_cells", next(BLOB), sizeof(out.cells), compute_cells_and_kzg_proofs, out.cells,
       NULL, in[0]);
  CASE("compute_cells_and_kzg_proofs", next(BLOB), sizeof(out), compute_cells_and_kzg_proofs,
       out.cells, out.proofs, in[0]);
  CASE("recover_cells_and_kzg_proofs", (next(INDEX), next(CELL)), sizeof(out),
       recover_cells_and_kzg_proofs, out.cells, out.proofs, in[0], in[1], count);
  CASE("verify_kzg_proof", (next(POINT), next(ELEMENT), next(ELEMENT), next(POINT)), 0,
       verify_kzg_proof, &ok, in[0], in[1], in[2], in[3]);
  CASE("verify_blob_kzg_proof", (next(BLOB), next(POINT), next(POINT)), 0, verify_blob_kzg_proof,
       &ok, in[0], in[1], in[2]);
  CASE("verify_blob_kzg_proof_batch", (next(BLOB), next(POINT), next(POINT)), 0,
       verify_blob_kzg_proof_batch, &ok, in[0], in[1], in[2], count);
  CASE("verify_cell_kzg_proof_batch", (next(POINT), next(INDEX), next(CELL), next(POINT)), 0,
       verify_cell_kzg_proof_batch, &ok, in[0], in[1], in[2], in[3], count);

  if (sized_rightly && code > C_KZG_BADARGS) abort();
  if (code != C_KZG_OK || size == 0) {
    puts(code != C_KZG_OK ? "error" : ok ? "true" : "false");
  } else {
    for (size_t i = 0; i < size; ++i) printf("%02x", ((uint8_t*)first)[i]);
    puts("");
  }
}

int main(int argc, char** argv) {
#ifdef BY_NAME
  library = dlopen(argv[2], RTLD_LAZY);
#endif
  KZGSettings* settings = argc > 1 ? CALL(load_trusted_setup_wrap, argv[1], 8) : NULL;
  if (!settings) return 1;
  char* line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0; fflush(stdout)) {
    sized_rightly = true;
    answer(strtok(line, " "), settings);
    while (taken > 0) free(arguments[--taken]);
  }
  free(line);
  CALL(free_trusted_setup_wrap, settings);
  return 0;
}
