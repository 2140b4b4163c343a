# shellcheck shell=bash
# Sourced. Defines `stack NAME PACKAGE...`, which makes the conda environment $stacks/NAME from
# conda-forge, unless it is there already. Needs micromamba.

stacks=${H5PRESS_STACKS:-${XDG_CACHE_HOME:-$HOME/.cache}/h5press-ci}

stack() {
    [ "$(cat "$stacks/$1/.packages" 2>/dev/null)" = "$*" ] && return
    rm -rf "${stacks:?}/$1"
    micromamba create -q -y -p "$stacks/$1" --override-channels -c conda-forge "${@:2}"
    echo "$*" >"$stacks/$1/.packages"
}
