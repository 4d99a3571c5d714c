# The oldest Node.js that the npm package promises to run on.
name: fk20-oldest-node
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=20.19
