// The native methods of ethereum.ckzg4844.CKZG4844JNI, over libfk20.
#include <array>
#include <bit>
#include <cstdio>
#include <memory>
#include <mutex>

#include "client/java/call.h"

#define FK20_NATIVE(type, name, ...)                                           \
  extern "C" JNIEXPORT type JNICALL Java_ethereum_ckzg4844_CKZG4844JNI_##name( \
      JNIEnv* env, jclass __VA_OPT__(, ) __VA_ARGS__)

namespace {

using fk20::java::Call;
using Settings = std::shared_ptr<KZGSettings>;

// Each call holds the settings too, so that freeing them cannot pull them from under it.
class Loaded {
 public:
  Settings Get() {
    const std::lock_guard lock(mutex_);
    return settings_;
  }

  // Puts settings where there are none, or none where there are some. False if it cannot.
  bool Change(Settings settings) {
    const std::lock_guard lock(mutex_);
    if (!settings == !settings_) return false;
    settings_.swap(settings);
    return true;
  }

 private:
  std::mutex mutex_;
  Settings settings_;
};
auto& loaded = *new Loaded;

constexpr char kAlreadyLoaded[] =
    "Trusted Setup is already loaded. Free it before loading a new one.";
constexpr char kNotLoaded[] = "Trusted Setup is not loaded.";

void Load(const Call& call, auto load) {
  if (loaded.Get()) call.Throw(kAlreadyLoaded);
  const Settings settings(new KZGSettings(), [](KZGSettings* s) {
    free_trusted_setup(s);
    delete s;
  });
  call.Check(load(settings.get()), "while loading the Trusted Setup");
  if (!loaded.Change(settings)) call.Throw(kAlreadyLoaded);
}

auto WithSetup(JNIEnv* env, auto body) {
  return Call::Run(env, [&](const Call& call) {
    const Settings settings = loaded.Get();
    if (!settings) call.Throw(kNotLoaded);
    return body(call, settings.get());
  });
}

struct CellsAndProofs {
  std::vector<Cell> cells = std::vector<Cell>(CELLS_PER_EXT_BLOB);
  std::vector<KZGProof> proofs = std::vector<KZGProof>(CELLS_PER_EXT_BLOB);

  jobject ToJava(const Call& call) const {
    return call.New("ethereum/ckzg4844/CellsAndProofs", "([B[B)V",
                    call.Write(cells.data(), cells.size()),
                    call.Write(proofs.data(), proofs.size()));
  }
};

}  // namespace

FK20_NATIVE(void, loadTrustedSetup__Ljava_lang_String_2J, jstring path, jlong precompute) {
  Call::Run(env, [&](const Call& call) {
    Load(call, [&](KZGSettings* s) {
      const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(call.Read(path).c_str(), "re"),
                                                       std::fclose);
      if (!file)
        call.Throw(
            "Couldn't load Trusted Setup. File might not exist or there is a permission issue.");
      return load_trusted_setup_file(s, file.get(), precompute);
    });
  });
}

FK20_NATIVE(void, loadTrustedSetup___3B_3B_3BJ, jbyteArray g1_monomial, jbyteArray g1_lagrange,
            jbyteArray g2_monomial, jlong precompute) {
  Call::Run(env, [&](const Call& call) {
    const auto read = [&](jbyteArray array) {
      return call.Read<uint8_t>("setup", array, call.Length(array));
    };
    Load(call, [&](KZGSettings* s) {
      const auto monomial = read(g1_monomial), lagrange = read(g1_lagrange), g2 = read(g2_monomial);
      return load_trusted_setup(s, monomial.data(), monomial.size(), lagrange.data(),
                                lagrange.size(), g2.data(), g2.size(), precompute);
    });
  });
}

FK20_NATIVE(void, freeTrustedSetup) {
  Call::Run(env, [](const Call& call) {
    if (!loaded.Change(nullptr)) call.Throw(kNotLoaded);
  });
}

FK20_NATIVE(jbyteArray, blobToKzgCommitment, jbyteArray blob) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    KZGCommitment commitment;
    call.Check(blob_to_kzg_commitment(&commitment, call.Read<Blob>("blob", blob).data(), s),
               "in blobToKzgCommitment");
    return call.Write(&commitment);
  });
}

FK20_NATIVE(jobject, computeKzgProof, jbyteArray blob, jbyteArray z) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    const auto data = call.Read<Blob>("blob", blob);
    KZGProof proof;
    Bytes32 y;
    call.Check(compute_kzg_proof(&proof, &y, data.data(), call.Read<Bytes32>("z", z).data(), s),
               "in computeKzgProof");
    return call.New("ethereum/ckzg4844/ProofAndY", "([B[B)V", call.Write(&proof), call.Write(&y));
  });
}

FK20_NATIVE(jbyteArray, computeBlobKzgProof, jbyteArray blob, jbyteArray commitment) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    const auto data = call.Read<Blob>("blob", blob);
    const auto point = call.Read<Bytes48>("commitment", commitment);
    KZGProof proof;
    call.Check(compute_blob_kzg_proof(&proof, data.data(), point.data(), s),
               "in computeBlobKzgProof");
    return call.Write(&proof);
  });
}

FK20_NATIVE(jbyteArray, computeCells, jbyteArray blob) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    std::vector<Cell> cells(CELLS_PER_EXT_BLOB);
    call.Check(compute_cells_and_kzg_proofs(cells.data(), nullptr,
                                            call.Read<Blob>("blob", blob).data(), s),
               "in computeCells");
    return call.Write(cells.data(), cells.size());
  });
}

FK20_NATIVE(jobject, computeCellsAndKzgProofs, jbyteArray blob) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    CellsAndProofs out;
    call.Check(compute_cells_and_kzg_proofs(out.cells.data(), out.proofs.data(),
                                            call.Read<Blob>("blob", blob).data(), s),
               "in computeCellsAndKzgProofs");
    return out.ToJava(call);
  });
}

FK20_NATIVE(jobject, recoverCellsAndKzgProofs, jlongArray cell_indices, jbyteArray cells) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    const std::vector<uint64_t> indices = call.Read(cell_indices);
    const auto given = call.Read<Cell>("cells", cells, indices.size());
    CellsAndProofs out;
    call.Check(recover_cells_and_kzg_proofs(out.cells.data(), out.proofs.data(), indices.data(),
                                            given.data(), given.size(), s),
               "in recoverCellsAndKzgProofs");
    return out.ToJava(call);
  });
}

FK20_NATIVE(jboolean, verifyKzgProof, jbyteArray commitment, jbyteArray z, jbyteArray y,
            jbyteArray proof) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    const auto committed = call.Read<Bytes48>("commitment", commitment);
    const auto point = call.Read<Bytes32>("z", z), value = call.Read<Bytes32>("y", y);
    const auto opening = call.Read<Bytes48>("proof", proof);
    bool ok = false;
    call.Check(
        verify_kzg_proof(&ok, committed.data(), point.data(), value.data(), opening.data(), s),
        "in verifyKzgProof");
    return ok;
  });
}

FK20_NATIVE(jboolean, verifyBlobKzgProof, jbyteArray blob, jbyteArray commitment,
            jbyteArray proof) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    const auto data = call.Read<Blob>("blob", blob);
    const auto committed = call.Read<Bytes48>("commitment", commitment),
               opening = call.Read<Bytes48>("proof", proof);
    bool ok = false;
    call.Check(verify_blob_kzg_proof(&ok, data.data(), committed.data(), opening.data(), s),
               "in verifyBlobKzgProof");
    return ok;
  });
}

FK20_NATIVE(jboolean, verifyBlobKzgProofBatch, jbyteArray blobs, jbyteArray commitments,
            jbyteArray proofs, jlong count) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    const auto data = call.Read<Blob>("blobs", blobs, count);
    const auto committed = call.Read<Bytes48>("commitments", commitments, count),
               openings = call.Read<Bytes48>("proofs", proofs, count);
    bool ok = false;
    call.Check(
        verify_blob_kzg_proof_batch(&ok, data.data(), committed.data(), openings.data(), count, s),
        "in verifyBlobKzgProofBatch");
    return ok;
  });
}

FK20_NATIVE(jboolean, verifyCellKzgProofBatch, jbyteArray commitments, jlongArray cell_indices,
            jbyteArray cells, jbyteArray proofs) {
  return WithSetup(env, [&](const Call& call, const KZGSettings* s) {
    // If the commitments are not whole, jc-kzg-4844's message says that it expected one.
    const size_t length = call.Length(commitments);
    const size_t count = length % BYTES_PER_COMMITMENT == 0 ? length / BYTES_PER_COMMITMENT : 1;
    const auto committed = call.Read<Bytes48>("commitments", commitments, count);
    const std::vector<uint64_t> indices = call.Read(cell_indices);
    call.CheckSize("cellIndices", indices.size(), count);
    const auto data = call.Read<Cell>("cells", cells, count);
    const auto openings = call.Read<Bytes48>("proofs", proofs, count);
    bool ok = false;
    call.Check(verify_cell_kzg_proof_batch(&ok, committed.data(), indices.data(), data.data(),
                                           openings.data(), count, s),
               "in verifyCellKzgProofBatch");
    return ok;
  });
}

extern "C" JNIEXPORT void JNICALL Java_fk20_Counts_read(JNIEnv* env, jclass, jlongArray values) {
  Fk20Counts counts;
  fk20_get_counts(&counts);
  const auto longs = std::bit_cast<std::array<jlong, 4>>(counts);
  env->SetLongArrayRegion(values, 0, longs.size(), longs.data());
}
