pkg_check_modules(LZ4 QUIET IMPORTED_TARGET liblz4)
set(library PkgConfig::LZ4)
