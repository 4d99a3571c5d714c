export type Hex = `0x${string}`;
type CellIndices = (number | bigint)[];

export const BYTES_PER_BLOB: number;
export const BYTES_PER_CELL: number;
export const BYTES_PER_COMMITMENT: number;
export const BYTES_PER_FIELD_ELEMENT: number;
export const BYTES_PER_PROOF: number;
export const MAX_NUM_COLUMNS: number;

export class CellsAndProofs {
  cells: Uint8Array[];
  proofs: Uint8Array[];
}

/** It is ignored: FK20_TABLE_MIB sizes the tables. */
export interface DasContextOptions {
  usePrecomp: boolean;
}

/**
 * The KZG functions of the specification, on mainnet's setup. Malformed input throws, a false proof
 * is `false`, and an outage of the service is neither. The promises never block the event loop.
 */
export class DasContextJs {
  /** Throws if the setup cannot be loaded. */
  static create(options?: DasContextOptions): DasContextJs;

  blobToKzgCommitment(blob: Uint8Array): Uint8Array;
  computeKzgProof(blob: Uint8Array, z: Uint8Array): Uint8Array[];
  computeBlobKzgProof(blob: Uint8Array, commitment: Uint8Array): Uint8Array;
  computeCells(blob: Uint8Array): Uint8Array[];
  computeCellsAndKzgProofs(blob: Uint8Array): CellsAndProofs;
  recoverCellsAndKzgProofs(cellIndices: CellIndices, cells: Uint8Array[]): CellsAndProofs;
  verifyKzgProof(commitment: Uint8Array, z: Uint8Array, y: Uint8Array, proof: Uint8Array): boolean;
  verifyBlobKzgProof(blob: Uint8Array, commitment: Uint8Array, proof: Uint8Array): boolean;
  verifyBlobKzgProofBatch(
    blobs: Uint8Array[],
    commitments: Uint8Array[],
    proofs: Uint8Array[],
  ): boolean;
  verifyCellKzgProofBatch(
    commitments: Uint8Array[],
    cellIndices: CellIndices,
    cells: Uint8Array[],
    proofs: Uint8Array[],
  ): boolean;

  asyncBlobToKzgCommitment(blob: Uint8Array): Promise<Uint8Array>;
  asyncComputeKzgProof(blob: Uint8Array, z: Uint8Array): Promise<Uint8Array[]>;
  asyncComputeBlobKzgProof(blob: Uint8Array, commitment: Uint8Array): Promise<Uint8Array>;
  asyncComputeCells(blob: Uint8Array): Promise<Uint8Array[]>;
  asyncComputeCellsAndKzgProofs(blob: Uint8Array): Promise<CellsAndProofs>;
  asyncRecoverCellsAndKzgProofs(
    cellIndices: CellIndices,
    cells: Uint8Array[],
  ): Promise<CellsAndProofs>;
  asyncVerifyKzgProof(
    commitment: Uint8Array,
    z: Uint8Array,
    y: Uint8Array,
    proof: Uint8Array,
  ): Promise<boolean>;
  asyncVerifyBlobKzgProof(
    blob: Uint8Array,
    commitment: Uint8Array,
    proof: Uint8Array,
  ): Promise<boolean>;
  asyncVerifyBlobKzgProofBatch(
    blobs: Uint8Array[],
    commitments: Uint8Array[],
    proofs: Uint8Array[],
  ): Promise<boolean>;
  asyncVerifyCellKzgProofBatch(
    commitments: Uint8Array[],
    cellIndices: CellIndices,
    cells: Uint8Array[],
    proofs: Uint8Array[],
  ): Promise<boolean>;
}
export type DASContextJs = DasContextJs;

/** For the `kzg` argument of viem and of ethers, which make only version-0 sidecars with it. */
export const kzg: DasContextJs;

/** ethers takes these as a transaction's `blobs`, with `blobWrapperVersion: 1`. */
export interface ProvedBlob {
  data: Hex;
  commitment: Hex;
  /** All 128 cell proofs. */
  proof: Hex;
  versionedHash: Hex;
}

/** Proves the blobs side by side. */
export function proveBlobs(blobs: readonly (Uint8Array | Hex)[]): Promise<ProvedBlob[]>;

/**
 * Puts a transaction that was signed with only `blobVersionedHashes` into the version-1 wrapper,
 * ready for `sendRawTransaction`. viem cannot write that wrapper itself.
 */
export function wrapTransaction(signed: Uint8Array | Hex, blobs: readonly ProvedBlob[]): Hex;

/** How many of this process's calls were answered where, and how many outages it has seen. */
export function counts(): { service: number; local: number; fallback: number; outages: number };
