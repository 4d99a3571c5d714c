// Prints a blob transaction with cell proofs, which "viem" or "ethers" has signed for chain.go.
// After that name may come a node's URL, and then the library sends it there too.
import { JsonRpcProvider, Wallet } from "ethers";
import { proveBlobs, wrapTransaction } from "fk20";
import { createPublicClient, http, toBlobs } from "viem";
import { privateKeyToAccount } from "viem/accounts";

const [library, url] = process.argv.slice(2);
const key = `0x${"01".repeat(32)}`;
const fee = 10n ** 11n;
const transaction = {
  chainId: 1337,
  nonce: Number(process.env.NONCE ?? 0),
  to: `0x${"11".repeat(20)}`,
  maxFeePerGas: fee,
  maxPriorityFeePerGas: fee,
  maxFeePerBlobGas: fee,
};
const blobs = await proveBlobs(
  toBlobs({ data: Uint8Array.from({ length: 200_000 }, (_, i) => i % 251) }),
);

if (library === "viem") {
  const blobVersionedHashes = blobs.map((blob) => blob.versionedHash);
  const signed = await privateKeyToAccount(key).signTransaction({
    ...transaction,
    gas: 100_000n,
    blobVersionedHashes,
  });
  const serializedTransaction = wrapTransaction(signed, blobs);
  if (url) {
    await createPublicClient({ transport: http(url) }).sendRawTransaction({
      serializedTransaction,
    });
  }
  console.log(serializedTransaction);
} else {
  const signed = await new Wallet(key).signTransaction({
    ...transaction,
    type: 3,
    gasLimit: 100_000n,
    blobs,
    blobWrapperVersion: 1,
  });
  if (url) await new JsonRpcProvider(url).broadcastTransaction(signed);
  console.log(signed);
}
