# For the Java tests and linters. The JDK that builds the jar is the main toolchain's.
name: fk20-java
channels:
  - conda-forge
  - nodefaults
dependencies:
  - maven=3.9.16
  - google-java-format=1.35.0
