# For Nimbus's binding.
name: fk20-nim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nim=2.2.6
