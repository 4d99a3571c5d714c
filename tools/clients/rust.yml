# For the Rust crates.
name: fk20-rust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rust=1.96.0
