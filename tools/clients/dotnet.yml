# For the test of Nethermind's two layouts.
name: fk20-dotnet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - dotnet-sdk=10.0.401
