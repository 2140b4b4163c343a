#!/usr/bin/env bash
# Fetches libraries' sources for the builds that cannot use this system's own: Windows, macOS and
# WebAssembly. They are Debian's source packages, from the mirror that apt already uses, checked
# against Debian's signature. It needs dpkg-dev but not root, and leaves apt's own state alone.
#
# Usage: packaging/sources.sh PACKAGE[/RELEASE]...    such as libzstd libdeflate zlib hdf5/trixie
# The release is this system's by default. Prints the cache folder, which then holds a folder
# PACKAGE or PACKAGE-RELEASE for each. What is there is not fetched again.
set -euo pipefail

sources=${H5PRESS_SOURCES:-${XDG_CACHE_HOME:-$HOME/.cache}/h5press-sources}
this_release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@" >&2
}

read_index() { # RELEASE
    local mirror
    # shellcheck disable=SC2016 # $(REPO_URI) is apt's own syntax.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    if [ -z "$mirror" ]; then
        echo "apt knows no Debian mirror. On Debian, run apt-get update first." >&2
        return 1
    fi
    mkdir -p "$state/lists/partial" "$state/cache"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" \
        >"$state/sources.list"
    private_apt update --error-on=any
}

# The folder appears only when it is complete.
fetch() { # PACKAGE FOLDER
    local download=$state/download
    rm -rf "$download"
    mkdir "$download"
    (cd "$download" && private_apt source --download-only --only-source "$1")
    dpkg-source -q --no-check --extract "$download"/*.dsc "$download/unpacked" >&2
    mv "$download/unpacked" "$2"
    rm -rf "$download"
}

mkdir -p "$sources"
exec 9>"$sources/.lock"
flock 9
indexed=
for wanted; do
    folder=$sources/${wanted/\//-}
    [ ! -d "$folder" ] || continue
    IFS=/ read -r package release <<<"$wanted"
    release=${release:-$this_release}
    state=$sources/.apt/$release
    [ "$indexed" = "$release" ] || read_index "$release"
    indexed=$release
    fetch "$package" "$folder"
done
echo "$sources"
