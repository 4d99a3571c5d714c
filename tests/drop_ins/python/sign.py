"""Prints a blob transaction that eth-account has signed. With an argument, fk20 stands in."""

import os
import sys

import grpc

if sys.argv[1:]:
    import fk20_ckzg

    fk20_ckzg.install()
    if sys.argv[1] != "-":  # The host has a gRPC of its own at work.
        grpc.channel_ready_future(grpc.insecure_channel(sys.argv[1])).result(60)

from eth_account import Account

transaction = {"type": 3, "chainId": 1337, "gas": 21000, "to": "0x" + "11" * 20}
transaction |= dict.fromkeys(["maxFeePerGas", "maxPriorityFeePerGas", "maxFeePerBlobGas"], 10**11)
transaction["nonce"] = int(os.environ.get("NONCE", 0))
blobs = [b"".join(b"\0%031d" % (i**5 + n) for i in range(4096)) for n in range(2)]
print(Account.sign_transaction(transaction, b"\1" * 32, blobs=blobs).raw_transaction.hex())
