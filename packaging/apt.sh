# shellcheck shell=bash
# Sourced. Defines `need PACKAGE...`, which installs what is missing, or lists it and fails.

# Runs apt-get, and waits for up to ten minutes while another process holds one of its locks. apt's
# own DPkg::Lock::Timeout covers neither the package lists' lock nor that of the downloads.
patient_apt() {
    local said elevate=() deadline=$((SECONDS + 600)) waiting=
    [ "$(id -u)" = 0 ] || elevate=(sudo)
    until said=$("${elevate[@]}" env DEBIAN_FRONTEND=noninteractive LC_ALL=C apt-get "$@" 2>&1 >/dev/null); do
        if [[ $said != *"Could not get lock"* ]] || ((SECONDS >= deadline)); then
            echo "$said" >&2
            return 1
        fi
        [ -n "$waiting" ] || echo "Waiting for another program to finish with apt. ${said%%$'\n'*}" >&2
        waiting=yes
        sleep 1
    done
}

need() {
    local package architecture missing=()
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
    echo "Installing: ${missing[*]}"
    # One unreachable source fails the update, though the others serve.
    patient_apt update -qq || true
    patient_apt install -qq -y --no-install-recommends "${missing[@]}" && return
    printf 'Cannot install them. Run this as root, and try again:\n  apt-get install %s\n' "${missing[*]}" >&2
    return 1
}
