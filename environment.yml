# The whole toolchain. `./dev` installs it; the linters are in tools/lint/environment.yml.
name: fk20
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - bazel=7.7.1
  - gxx_linux-64=14.3.0
  - sysroot_linux-64=2.28
  - cuda-version=12.9
  - cuda-nvcc-tools=12.9.86
  - cuda-nvcc-impl=12.9.86
  - cuda-cudart-static=12.9.79
  - patchelf=0.19.2
  - xz=5.8.3
  # Libraries
  - libgrpc=1.78.1
  - libprotobuf=6.33.5
  - libabseil=20260107.1
  - openssl=3.6.5
  - spdlog=1.17.0
  - prometheus-cpp=1.3.0
  - nlohmann_json=3.12.0
  - cli11=2.7.2
  - simdutf=8.2.0
  - zlib=1.3.2
  - libarchive=3.8.7=lgpl_* # The other build links LZO, which is under the GPL.
  - libcurl=8.20.0 # Later builds bring 35 MiB of ICU, for the domains of cookies.
  - snappy=1.2.2
  # Tests
  - gtest=1.17.0
  - gmock=1.17.0
  - python=3.12
  - pytest=9.1.1
  - ckzg=2.1.7
  - libblst=0.3.16 # Stands for a host's own. Ours is built from source: see tools/blst.sh.
  - grpcio=1.78.1
  - grpcio-tools=1.78.1
  - protobuf=6.33.5
  - pyyaml=6.0.3
  - grpcurl=1.9.3
  - jq=1.8.2
  # Tests of the deployment files
  - traefik=3.7.1
  - prometheus=2.34.0
  - docker-compose=5.5.1
  - kubernetes-helm=4.2.0
  # Formatters
  - buildifier=8.5.1
  - buf=1.66.0
