# Build with: rattler-build build -c conda-forge --recipe packaging/conda
package:
  name: h5press
  version: 1.2.0

source:
  path: ../..

build:
  number: 0
  script:
    # conda-forge's HDF5 looks for plugins in this folder by default.
    - cmake -S . -B _build -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_INSTALL_LIBDIR=lib -DH5PRESS_PLUGIN_DIR=lib/hdf5/plugin -DH5PRESS_TESTS=OFF
    - cmake --build _build
    - cmake --install _build

requirements:
  build:
    - ${{ compiler("c") }}
    - cmake
    - ninja
    - pkg-config
  host:
    - blosc
    - bzip2
    - hdf5 * nompi*
    - isa-l
    - jansson
    - libdeflate
    - liblzf
    - libnetcdf * nompi*
    - lz4-c
    - popt
    - zlib
    - zstd

tests:
  - script:
      - h5press repack --codec predict tests/golden/1.0.h5 out.h5
      - h5diff tests/golden/1.0.h5 out.h5
    files:
      source:
        - tests/golden/1.0.h5

about:
  license: BSD-3-Clause
  license_file: LICENSE
  summary: Fast, exact HDF5 filter plugins
