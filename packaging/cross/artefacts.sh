# shellcheck shell=bash
# Sourced by the parts of the release that are cross-compiled, as: . artefacts.sh SYSTEM DIST
# A part calls `compile`, and then `archive` and `wheel`, which pack what is in $stage.

system=$1
dist=$(realpath -m "$2")
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build-release-$system
stage=$build/stage
# shellcheck source=packaging/apt.sh
. "$root/packaging/apt.sh"
# shellcheck source=packaging/licences.sh
. "$root/packaging/licences.sh"
# shellcheck source=packaging/stacks.sh
. "$root/packaging/stacks.sh"
mkdir -p "$dist"
umask 022

# Fills $stage with plugins/, lib/ and licenses/.
compile() { # LIBRARY, the path of libh5press in the build folder
    need cmake ninja-build pkg-config dpkg-dev
    BUILD=$build "$root/packaging/cross/build.sh" "$system" -DH5PRESS_TESTS=OFF -DCMAKE_SKIP_RPATH=ON
    version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
    rm -rf "$stage"
    mkdir -p "$stage/lib"
    cp -r "$build/plugins" "$stage"
    cp -L "$build/$1" "$stage/lib"
    copy_licences "$stage/licenses" "$("$root/packaging/sources.sh")"
}

# Reads what the README says about this system from standard input.
archive() { # PLATFORM zip|tar.gz
    local name=h5press-plugins-$version-$1
    mkdir "$stage/$name"
    cp -r "$stage"/{plugins,licenses} "$stage/$name"
    cat >"$stage/$name/README.txt" <<END
$(cat)

Put the full path of the folder plugins in the environment variable HDF5_PLUGIN_PATH, and then start
the program that reads or writes the files. It needs HDF5 1.10.5 or later.
END
    cd "$stage" || return
    case $2 in
    zip) cmake -E tar cf "$dist/$name.zip" --format=zip "$name" ;;
    tar.gz) tar --owner=0 --group=0 -czf "$dist/$name.tar.gz" "$name" ;;
    esac
}

# The Python package with these binaries, and no command.
wheel() { # PLATFORM_TAG
    local python=$stacks/cross-wheel/bin/python tree=$stage/h5press-$version
    stack cross-wheel python scikit-build-core pip wheel
    "$python" -m pip wheel -q --no-index --no-deps --no-build-isolation -w "$stage" "$root" \
        -C wheel.cmake=false -C wheel.platlib=true
    "$python" -m wheel unpack -d "$stage" "$stage"/*.whl >/dev/null
    cp -r "$stage"/{plugins,lib} "$tree/h5press"
    cp -r "$stage/licenses" "$tree/h5press-$version.dist-info"
    sed -i "s/^Tag: .*/Tag: py3-none-$1/" "$tree/h5press-$version.dist-info/WHEEL"
    "$python" -m wheel pack -d "$dist" "$tree" >/dev/null
}
