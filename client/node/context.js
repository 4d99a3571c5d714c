// The shape of @crate-crypto/node-eth-kzg, which Lodestar calls.
import * as native from "./native.js";

export class DasContextJs {
  static create() {
    return new DasContextJs();
  }

  blobToKzgCommitment = native.commit.now;
  computeKzgProof = native.open.now;
  computeBlobKzgProof = native.proveBlob.now;
  computeCells = native.extend.now;
  computeCellsAndKzgProofs = native.proveCells.now;
  recoverCellsAndKzgProofs = native.recover.now;
  verifyKzgProof = native.verifyOpening.now;
  verifyBlobKzgProof = native.verifyBlob.now;
  verifyBlobKzgProofBatch = native.verifyBlobs.now;
  verifyCellKzgProofBatch = native.verifyCells.now;

  asyncBlobToKzgCommitment = native.commit.later;
  asyncComputeKzgProof = native.open.later;
  asyncComputeBlobKzgProof = native.proveBlob.later;
  asyncComputeCells = native.extend.later;
  asyncComputeCellsAndKzgProofs = native.proveCells.later;
  asyncRecoverCellsAndKzgProofs = native.recover.later;
  asyncVerifyKzgProof = native.verifyOpening.later;
  asyncVerifyBlobKzgProof = native.verifyBlob.later;
  asyncVerifyBlobKzgProofBatch = native.verifyBlobs.later;
  asyncVerifyCellKzgProofBatch = native.verifyCells.later;
}
