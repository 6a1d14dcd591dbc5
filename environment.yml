# What building Blocksmith needs, from conda-forge. `./bootstrap` reads it where it cannot use apt.
name: blocksmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx>=12
  - gcc
  - binutils
  - sysroot_linux-64=2.28 # RHEL 8's glibc; bootstrap puts in the platform of the machine
  - cmake>=3.25
  - ninja
  - ccache
  - make
  - patch
  - patchelf
  - git
  - lmod
  - libboost-devel>=1.86
  - tomlplusplus<4
  - libarchive
  - tbb-devel
  - cli11<3
  - fmt<13
  - libcurl
  - openssl<4
  - pcre2
  - expat
  - zlib
  - yaml-cpp
  - mimalloc
