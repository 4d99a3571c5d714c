# For the npm package.
name: fk20-node
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.16.0
  - biome=2.4.10
