// How libfk20 reaches an fk20d service: through the plug-in that it loads, or through a transport
// that its host hands in. A transport only carries calls. The settings, the checks of input and of
// answers, the circuit breaker, the fallback and the counts are libfk20's.
#ifndef FK20_TRANSPORT_H_
#define FK20_TRANSPORT_H_

#include "fk20.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FK20_TRANSPORT_VERSION 1

typedef enum {
  FK20_PRIORITY_NORMAL = 0,
  FK20_PRIORITY_URGENT = 1,
  FK20_PRIORITY_BULK = 2,
} Fk20Priority;

// The settings of docs/library.md. No text is NULL, and what is not set is empty.
typedef struct {
  const char* server;
  const char* token;
  const char* setup_digest;  // In hex, for the header fk20-setup-digest.
  uint32_t priority;         // An Fk20Priority.
  bool tls;
  const char* tls_ca;  // This and the next two are PEM text, not paths.
  const char* tls_cert;
  const char* tls_key;
  const char* tls_server_name;
} Fk20Service;

// Each is named after its RPC, and says which lists of the request it reads and of the reply it may
// be asked to fill.
typedef enum {
  // None. It is the first call, made while the setup is loaded: start threads and connect now.
  FK20_GET_INFO = 0,
  // From blobs to commitments, cells, cell_proofs and proofs, which are blob proofs. If the request
  // has commitments, the blob proofs' challenges use those.
  FK20_PROVE = 1,
  // From cells and cell_indices to commitments, cells and cell_proofs.
  FK20_RECOVER = 2,
  // From blobs and points to proofs and values.
  FK20_OPEN = 3,
  // From blobs, commitments and proofs to valid.
  FK20_VERIFY_BLOBS = 4,
  // From commitments, cell_indices, cells and proofs to valid.
  FK20_VERIFY_CELLS = 5,
} Fk20Operation;

// A list has an entry for each of `count` items, which are cells for FK20_VERIFY_CELLS and
// otherwise blobs. FK20_RECOVER has `cells_per_blob` indices in all, and that many cells for each
// blob.
typedef struct {
  uint32_t operation;  // An Fk20Operation.
  uint64_t count;
  uint64_t cells_per_blob;
  const Blob* blobs;
  const Cell* cells;
  const uint64_t* cell_indices;
  const KZGCommitment* commitments;
  const KZGProof* proofs;
  const Bytes32* points;
} Fk20Request;

// What is not wanted is NULL. Each blob has CELLS_PER_EXT_BLOB cells and cell proofs.
typedef struct {
  KZGCommitment* commitments;
  KZGProof* proofs;
  Bytes32* values;
  Cell* cells;
  KZGProof* cell_proofs;
  bool* valid;  // One, for the whole request. A verdict of "malformed" is INVALID_ARGUMENT instead.
} Fk20Reply;

// Why something failed, as text that ends in a zero.
typedef struct {
  char text[512];
} Fk20Cause;

// The two that can fail return a status code of gRPC's, which is 0 for success. No function may
// keep a pointer that it was given, or unwind.
typedef struct {
  uint32_t version;  // FK20_TRANSPORT_VERSION
  void* self;

  // Makes a link to the service, without waiting for it. A forked child opens its own, and never
  // touches its parent's. After RESOURCE_EXHAUSTED, the next load of a setup tries again.
  int (*open)(void* self, const Fk20Service* service, void** link, Fk20Cause* cause);
  // Returns within the timeout, retries included. Many threads call it at once.
  int (*call)(void* link, const Fk20Request* request, const Fk20Reply* reply, int64_t timeout_ns,
              Fk20Cause* cause);
  // No call is running.
  void (*close)(void* link);
} Fk20Transport;

// Setups that are loaded from now on use this transport, and no plug-in. It must last as long as
// the process. NULL brings the plug-in back.
C_KZG_RET fk20_set_transport(const Fk20Transport* transport);

// What a plug-in exports, as "fk20_transport".
typedef const Fk20Transport* Fk20TransportFunction(void);

#ifdef __cplusplus
}
#endif

#endif  // FK20_TRANSPORT_H_
