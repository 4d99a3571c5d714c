# For plot.sh alone, so that no build or test installs it.
name: fk20-plot
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - matplotlib-base=3.10.8
