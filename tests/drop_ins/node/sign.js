// Prints a blob transaction with cell proofs, which "viem" or "ethers" has signed for chain.go.
import { Wallet } from "ethers";
import { proveBlobs, wrapTransaction } from "fk20";
import { toBlobs } from "viem";
import { privateKeyToAccount } from "viem/accounts";

const key = `0x${"01".repeat(32)}`;
const fee = 10n ** 11n;
const transaction = {
  chainId: 1337,
  nonce: 0,
  to: `0x${"11".repeat(20)}`,
  maxFeePerGas: fee,
  maxPriorityFeePerGas: fee,
  maxFeePerBlobGas: fee,
};
const blobs = await proveBlobs(
  toBlobs({ data: Uint8Array.from({ length: 200_000 }, (_, i) => i % 251) }),
);

if (process.argv.includes("viem")) {
  const blobVersionedHashes = blobs.map((blob) => blob.versionedHash);
  const signed = await privateKeyToAccount(key).signTransaction({
    ...transaction,
    gas: 100_000n,
    blobVersionedHashes,
  });
  console.log(wrapTransaction(signed, blobs));
} else {
  console.log(
    await new Wallet(key).signTransaction({
      ...transaction,
      type: 3,
      gasLimit: 100_000n,
      blobs,
      blobWrapperVersion: 1,
    }),
  );
}
