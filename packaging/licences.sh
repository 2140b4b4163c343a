# shellcheck shell=bash
# Sourced. Defines `copy_licences FOLDER SOURCES [FILE...]`, which puts in FOLDER h5press's licence,
# those of the libraries that every build of the plugins links in, and the FILEs. SOURCES is what
# sources.sh printed, and each FILE lies under it. Each library gets a folder of its package's name.

copy_licences() {
    local file
    install -Dm644 "$(dirname "${BASH_SOURCE[0]}")/../LICENSE" "$1/LICENSE"
    for file in libzstd/LICENSE libdeflate/COPYING zlib/LICENSE lz4/lib/LICENSE bzip2/LICENSE \
        c-blosc/LICENSES/{BLOSC,BITSHUFFLE,FASTLZ}.txt "${@:3}"; do
        install -Dm644 "$2/$file" "$1/${file%%/*}/${file##*/}"
    done
}
