# For the tests of the C header. The compiler is the main toolchain's.
name: fk20-c
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pkg-config=0.29.2
