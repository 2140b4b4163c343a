#!/usr/bin/env bash
# Runs Open MPI ranks on this machine alone, over shared memory and loopback.
# Usage: tests/mpirun.sh RANKS PROGRAM [ARGUMENT...]
set -euo pipefail

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
launch=(mpirun --oversubscribe --mca pml ob1 --mca btl "self,vader" --mca oob_tcp_if_include lo -np "$@")
if unshare -n true 2>/dev/null; then
    exec unshare -n sh -c 'ip link set lo up && exec "$@"' sh "${launch[@]}"
fi
exec "${launch[@]}"
