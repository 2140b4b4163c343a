# Built by packaging/release/conda.sh, for each HDF5 in variants.yaml.
context:
  version: 1.2.0

recipe:
  name: h5press
  version: ${{ version }}

source:
  path: ../..

outputs:
  # The plugins, the library and the command.
  - package:
      name: libh5press
    build:
      script:
        # conda-forge's HDF5 looks for plugins in this folder by default.
        - cmake -S . -B _build -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX"
          -DCMAKE_INSTALL_LIBDIR=lib -DH5PRESS_PLUGIN_DIR=lib/hdf5/plugin -DH5PRESS_TESTS=OFF
        - cmake --build _build
        - cmake --install _build --strip
    requirements:
      build:
        - ${{ compiler("c") }}
        - ${{ stdlib("c") }}
        - cmake
        - ninja
        - pkg-config
      host:
        - blosc
        - bzip2
        - hdf5
        - hdf5 * nompi*
        - isa-l
        - jansson
        - libdeflate
        - libiconv
        - liblzf
        - libnetcdf * nompi*
        - lz4-c
        - popt
        - zlib
        - zstd
    tests:
      - script:
          - h5press repack --codec predict tests/golden/1.0.h5 out.h5
          - h5dump -d predict-digits/stored out.h5
        files:
          source:
            - tests/golden/1.0.h5

  # The Python package, which uses the binaries of libh5press.
  - package:
      name: h5press
    build:
      noarch: python
      script:
        - cp packaging/conda/_layout.py packaging/python/h5press/
        - python -m pip install . --no-deps --no-build-isolation -C wheel.cmake=false
        - rm "$PREFIX/bin/h5press" # the command itself has that name
    requirements:
      host:
        - pip
        - python >=3.10
        - scikit-build-core
      run:
        - h5py >=3.7
        - libh5press ==${{ version }}
        - numpy
        - python >=3.10
    tests:
      - python:
          imports:
            - h5press
          pip_check: false

about:
  license: BSD-3-Clause
  license_file: LICENSE
  summary: Fast, exact HDF5 filter plugins
