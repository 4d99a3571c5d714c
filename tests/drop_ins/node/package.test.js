import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import * as published from "@crate-crypto/node-eth-kzg";
import { Transaction } from "ethers";
import * as ours from "fk20";
import { serializeTransaction } from "viem";

const { kzg, proveBlobs, wrapTransaction } = ours;
const theirs = new published.DasContextJs();
const blob = new Uint8Array(ours.BYTES_PER_BLOB).fill(7, 1, 32);
const transaction = { chainId: 1, to: `0x${"11".repeat(20)}`, maxFeePerBlobGas: 1n };

test("it has every constant and method of node-eth-kzg, also for require", () => {
  for (const [name, value] of Object.entries(published)) {
    if (typeof value === "number") assert.equal(Reflect.get(ours, name), value, name);
  }
  for (const name of Object.getOwnPropertyNames(published.DasContextJs.prototype)) {
    assert.equal(typeof kzg[name], "function", name);
  }
  assert.equal(createRequire(import.meta.url)("fk20").kzg, kzg);
});

test("a subclass, an array of another realm and CellsAndProofs work as with node-eth-kzg", () => {
  for (const { DasContextJs, CellsAndProofs } of [published, ours]) {
    class Quiet extends DasContextJs {
      computeCells() {
        return "overridden";
      }
    }
    const context = new Quiet();
    assert.equal(context.computeCells(blob), "overridden");
    const foreign = runInNewContext("new Uint8Array(131072)");
    assert.ok(context.computeCellsAndKzgProofs(foreign) instanceof CellsAndProofs);
  }
});

test("viem and ethers make the same of our kzg as of another", () => {
  for (const serialize of [
    (kzg) => serializeTransaction({ ...transaction, blobs: [blob], kzg }),
    (kzg) => Transaction.from({ ...transaction, type: 3, kzg, blobs: [blob] }).blobs[0].proof,
  ]) {
    assert.ok(serialize(kzg) === serialize(theirs));
  }
});

test("the event loop turns while more promises are pending than may run", async () => {
  const input = blob.slice();
  const all = Promise.all(Array.from({ length: 100 }, () => kzg.asyncBlobToKzgCommitment(input)));
  input.fill(255);
  assert.equal(
    await Promise.race([all, new Promise((resolve) => setImmediate(resolve, "turned"))]),
    "turned",
  );
  assert.deepEqual(await all, Array(100).fill(theirs.blobToKzgCommitment(blob)));
  assert.ok(ours.counts().local >= 100);
});

test("a worker may be ended with promises pending", async () => {
  const script = `for (let i = 0; i < 4; i++) require("fk20").kzg.asyncComputeCellsAndKzgProofs(new Uint8Array(131072).fill(1));
    require("node:worker_threads").parentPort.postMessage(0);`;
  for (let round = 0; round < 5; round++) {
    const worker = new Worker(script, { eval: true });
    await once(worker, "message");
    await worker.terminate();
  }
  assert.equal((await kzg.asyncComputeCellsAndKzgProofs(blob)).proofs.length, 128);
});

test("bad input is named", async () => {
  assert.throws(() => kzg.computeCells("0x00"), /blob must be a Uint8Array of 131072 bytes/);
  await assert.rejects(kzg.asyncRecoverCellsAndKzgProofs([-1], []), /cellIndices\[0\] must be/);
  await assert.rejects(kzg.asyncRecoverCellsAndKzgProofs([1], []), /lengths differ/);
  await assert.rejects(proveBlobs([blob, "0xzz"]), /blob 1 is not hex/);
  await assert.rejects(
    proveBlobs([blob, blob.slice().fill(255, 64)]),
    /blob 1: element 2 is not below/,
  );
});

test("a transaction is wrapped only with its own blobs, and only once", async () => {
  const [mine, other] = await proveBlobs([blob, new Uint8Array(blob.length)]);
  const bare = serializeTransaction({ ...transaction, blobVersionedHashes: [mine.versionedHash] });
  assert.throws(() => wrapTransaction(bare, [other]), /other blobs/);
  assert.throws(() => wrapTransaction(wrapTransaction(bare, [mine]), [mine]), /without its blobs/);
});
