// Checks and packs the arguments of each operation, for addon.c, and unpacks its result.
const { isUint8Array } = require("node:util/types");

function loadAddon() {
  const platform = `${process.platform}-${process.arch}`;
  try {
    return require(`./${platform}/addon.node`);
  } catch (cause) {
    const wanted = "fk20 is built for x64 and arm64 Linux with glibc 2.28 or later";
    throw new Error(`${wanted}, and cannot be loaded on this ${platform}: ${cause}`, { cause });
  }
}

/**
 * @typedef {[operation: number, count: number, ...inputs: Uint8Array[]]} Packed
 * @type {{ load(): void, run(...job: Packed): Buffer, start(...job: Packed): Promise<Buffer>, counts(): Buffer }}
 */
const addon = loadAddon();

const ELEMENT = 32;
const POINT = 48;
const CELL = 2048;
const BLOB = 131072;
const CELLS = 128;

// Each running promise has a thread. This many keep a GPU busy.
const MOST_RUNNING = 64;

/** @typedef {(name: string, value: unknown) => Uint8Array} Packer */

/** @type {(size: number) => Packer} */
const one = (size) => (name, value) => {
  if (isUint8Array(value) && value.length === size) return value;
  throw new TypeError(`${name} must be a Uint8Array of ${size} bytes`);
};

/** @type {(name: string, value: unknown) => unknown[]} */
function list(name, value) {
  if (Array.isArray(value)) return Array.from(value);
  throw new TypeError(`${name} must be an array`);
}

/** @type {(size: number) => Packer} */
const many = (size) => (name, values) =>
  Buffer.concat(list(name, values).map((value, i) => one(size)(`${name}[${i}]`, value)));

/** @type {Packer} */
function indices(name, values) {
  const numbers = list(name, values).map((value, i) => {
    const index = Number.isInteger(value) ? BigInt(Number(value)) : value;
    if (typeof index === "bigint" && index === BigInt.asUintN(64, index)) return index;
    throw new TypeError(`${name}[${i}] must be an unsigned integer of 64 bits`);
  });
  return new Uint8Array(BigUint64Array.from(numbers).buffer);
}

/** @type {(bytes: Uint8Array) => Uint8Array} */
const copy = (bytes) => new Uint8Array(bytes);

/**
 * Each piece has a buffer of its own, so that a caller may keep or transfer it alone.
 * @type {(bytes: Uint8Array, size: number) => Uint8Array[]}
 */
const split = (bytes, size) =>
  Array.from({ length: CELLS }, (_, i) => copy(bytes.subarray(i * size, (i + 1) * size)));

class CellsAndProofs {
  /** @type {Uint8Array[]} */
  cells = [];
  /** @type {Uint8Array[]} */
  proofs = [];
}

/** @type {(bytes: Uint8Array) => CellsAndProofs} */
const cellsAndProofs = (bytes) =>
  Object.assign(new CellsAndProofs(), {
    cells: split(bytes, CELL),
    proofs: split(bytes.subarray(CELLS * CELL), POINT),
  });

/** @type {(bytes: Uint8Array) => boolean} */
const verdict = (bytes) => bytes[0] === 1;

let running = 0;
/** @type {((_?: unknown) => void)[]} */
const waiting = [];

/** @type {(job: Packed) => Promise<Buffer>} */
async function startInTurn(job) {
  if (running < MOST_RUNNING) {
    running++;
  } else {
    const [code, count, ...inputs] = job;
    job = [code, count, ...inputs.map(copy)];
    await new Promise((resolve) => waiting.push(resolve));
  }
  try {
    return await addon.start(...job);
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

/**
 * @template T
 * @param {number} code The operation's place in addon.c's list.
 * @param {Record<string, Packer>} parameters
 * @param {(bytes: Uint8Array) => T} unpack
 */
function operation(code, parameters, unpack) {
  /** @type {(values: unknown[]) => Packed} */
  function pack(values) {
    const inputs = Object.entries(parameters).map(([name, packer], i) => packer(name, values[i]));
    const lengths = values
      .slice(0, inputs.length)
      .filter(Array.isArray)
      .map((array) => array.length);
    if (new Set(lengths).size > 1) throw new TypeError(`the arrays' lengths differ: ${lengths}`);
    return [code, lengths[0] ?? 1, ...inputs];
  }
  return {
    /** @type {(...values: unknown[]) => T} */
    now: (...values) => unpack(addon.run(...pack(values))),
    /** @type {(...values: unknown[]) => Promise<T>} */
    later: async (...values) => unpack(await startInTurn(pack(values))),
  };
}

const [blob, element, point] = [one(BLOB), one(ELEMENT), one(POINT)];
const [blobs, cells, points] = [many(BLOB), many(CELL), many(POINT)];

const operations = {
  blobToKzgCommitment: operation(0, { blob }, copy),
  computeKzgProof: operation(1, { blob, z: element }, (bytes) => [
    copy(bytes.subarray(0, POINT)),
    copy(bytes.subarray(POINT)),
  ]),
  computeBlobKzgProof: operation(2, { blob, commitment: point }, copy),
  computeCells: operation(3, { blob }, (bytes) => split(bytes, CELL)),
  computeCellsAndKzgProofs: operation(4, { blob }, cellsAndProofs),
  recoverCellsAndKzgProofs: operation(5, { cellIndices: indices, cells }, cellsAndProofs),
  verifyKzgProof: operation(
    6,
    { commitment: point, z: element, y: element, proof: point },
    verdict,
  ),
  verifyBlobKzgProof: operation(7, { blob, commitment: point, proof: point }, verdict),
  verifyBlobKzgProofBatch: operation(7, { blobs, commitments: points, proofs: points }, verdict),
  verifyCellKzgProofBatch: operation(
    8,
    { commitments: points, cellIndices: indices, cells, proofs: points },
    verdict,
  ),
};

function counts() {
  const bytes = addon.counts();
  const [service, local, fallback, outages] = [0, 8, 16, 24].map((at) =>
    Number(bytes.readBigUInt64LE(at)),
  );
  return { service, local, fallback, outages };
}

module.exports = {
  BLOB,
  CELL,
  CELLS,
  ELEMENT,
  POINT,
  CellsAndProofs,
  counts,
  load: addon.load,
  operations,
};
