# clang, with the C and C++ libraries of other platforms, for ./dev platforms.
name: fk20-zig
channels:
  - conda-forge
  - nodefaults
dependencies:
  - zig=0.15.2
