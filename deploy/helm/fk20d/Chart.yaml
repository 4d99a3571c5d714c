apiVersion: v2
name: fk20d
description: Ethereum KZG commitments, cell proofs, recovery and verification from a GPU, over gRPC
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.30.0-0" # For the preStop sleep.
