// Blob transactions with cell proofs (EIP-7594), which are the only kind that nodes take.
const { createHash } = require("node:crypto");
const { BLOB, operations } = require("./native.js");

/** @typedef {import("./index.js").Hex} Hex */

/** @type {(...parts: Uint8Array[]) => Hex} */
const toHex = (...parts) => `0x${Buffer.concat(parts).toString("hex")}`;

/** @type {(name: string, value: Uint8Array | string) => Uint8Array} */
function toBytes(name, value) {
  if (typeof value !== "string") return value;
  const bytes = Buffer.from(value.slice(2), "hex");
  if (value.startsWith("0x") && value.length === 2 + 2 * bytes.length) return bytes;
  throw new TypeError(`${name} is not hex`);
}

/** @type {typeof import("./index.js").proveBlobs} */
async function proveBlobs(blobs) {
  return Promise.all(
    blobs.map(async (blob, i) => {
      const bytes = toBytes(`blob ${i}`, blob);
      if (bytes.length !== BLOB)
        throw new TypeError(`blob ${i} has ${bytes.length} bytes, expected ${BLOB}`);
      const data = toHex(bytes);
      const [commitment, { proofs }] = await Promise.all([
        operations.blobToKzgCommitment.later(bytes),
        operations.computeCellsAndKzgProofs.later(bytes),
      ]).catch((cause) => {
        throw new Error(`blob ${i}: ${cause.message}`, { cause });
      });
      const hash = createHash("sha256").update(commitment).digest().fill(1, 0, 1);
      return {
        data,
        commitment: toHex(commitment),
        proof: toHex(...proofs),
        versionedHash: toHex(hash),
      };
    }),
  );
}

/** @type {(base: number, content: Uint8Array) => Buffer} */
function rlp(base, content) {
  if (content.length < 56) return Buffer.concat([Uint8Array.of(base + content.length), content]);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(content.length);
  const digits = length.subarray(length.findIndex(Boolean));
  return Buffer.concat([Uint8Array.of(base + 55 + digits.length), digits, content]);
}

/** @type {(items: Uint8Array[]) => Buffer} */
const rlpList = (items) => rlp(0xc0, Buffer.concat(items));

/** @type {(values: string[]) => Buffer} */
const rlpHexList = (values) => rlpList(values.map((hex) => rlp(0x80, Buffer.from(hex, "hex"))));

/** @type {typeof import("./index.js").wrapTransaction} */
function wrapTransaction(signed, blobs) {
  const transaction = Buffer.from(toBytes("the transaction", signed));
  const hashes = rlpHexList(blobs.map((blob) => blob.versionedHash.slice(2)));
  if (transaction[0] !== 3 || transaction.length >= BLOB * blobs.length) {
    throw new TypeError("the transaction must be of type 3, and signed without its blobs");
  }
  if (!transaction.includes(hashes)) throw new TypeError("the transaction has other blobs' hashes");
  const version = Uint8Array.of(1);
  const wrapper = rlpList([
    transaction.subarray(1),
    version,
    rlpHexList(blobs.map((blob) => blob.data.slice(2))),
    rlpHexList(blobs.map((blob) => blob.commitment.slice(2))),
    rlpHexList(blobs.flatMap((blob) => blob.proof.slice(2).match(/.{96}/g) ?? [])),
  ]);
  return toHex(transaction.subarray(0, 1), wrapper);
}

module.exports = { proveBlobs, wrapTransaction };
