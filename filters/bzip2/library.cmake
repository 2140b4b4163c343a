# libbz2 has no pkg-config file.
find_package(BZip2 QUIET)
set(library BZip2::BZip2)
