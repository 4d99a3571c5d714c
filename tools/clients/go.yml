# For the Go modules: their tests, their linter, and their generated stubs.
name: fk20-go
channels:
  - conda-forge
  - nodefaults
dependencies:
  - go-nocgo=1.26.3
  - staticcheck=2026.1
