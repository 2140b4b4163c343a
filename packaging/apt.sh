# shellcheck shell=bash
# Sourced. Defines `need PACKAGE...`, which installs what is missing, or lists it and fails.

need() {
    local package architecture missing=() elevate=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Going on, in the hope that the equivalents of these are there: $*" >&2
        return
    fi
    for package; do
        # A bare name would also match the package of a foreign architecture.
        architecture=$(dpkg --print-architecture)
        [[ $package != *:* ]] || architecture=${package#*:}
        grep -qxE "installed ($architecture|all)" \
            <<<"$(dpkg-query -W -f '${db:Status-Status} ${Architecture}\n' "$package" 2>/dev/null)" ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || elevate=(sudo)
    echo "Installing: ${missing[*]}"
    # One unreachable source fails the update, though the others serve.
    "${elevate[@]}" apt-get update -qq || true
    "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null && return
    printf 'Cannot install them. Run this as root, and try again:\n  apt-get install %s\n' "${missing[*]}" >&2
    return 1
}
