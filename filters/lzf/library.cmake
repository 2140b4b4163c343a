pkg_check_modules(LZF QUIET IMPORTED_TARGET liblzf)
set(library PkgConfig::LZF)
