# The plugins serve every HDF5, but the command is linked to one.
hdf5:
  - "1.14.6"
  - "2.2"
c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.17"
