pkg_check_modules(BLOSC QUIET IMPORTED_TARGET blosc>=1.21)
set(library PkgConfig::BLOSC)
