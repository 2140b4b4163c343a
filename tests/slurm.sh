#!/usr/bin/env bash
# Submits the archive how-to's job array to a Slurm of one node. `.ci/run slurm` starts this in
# namespaces of its own, where the loopback interface is the only one.
set -euo pipefail
[ $$ = 1 ] || { echo "Run this with .ci/run slurm." >&2 && exit 2; }

root=$PWD
work=$(mktemp -d)
export PATH=$root/build/bin:$PATH SLURM_CONF=$work/slurm.conf
daemons=()
finish() {
    local status=$?
    [ $status = 0 ] || tail -n 15 "$work"/*.log "$work"/*.out || true
    kill "${daemons[@]}" || true
    wait
    rm -r "$work"
}
trap finish EXIT
cd "$work"
chmod 755 .
hostname localhost
ip link set lo up
# Slurm resolves with AI_ADDRCONFIG, for which 127.0.0.1 alone does not count as having IPv4.
ip address add 127.0.0.2/8 dev lo

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8192
PartitionName=all Nodes=localhost Default=YES State=UP
END
mkdir state spool archive
mungekey --keyfile munge.key
munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" >munged.log 2>&1 &
daemons+=($!)
timeout 10 sh -c 'until [ -S munge.socket ]; do sleep 0.1; done'
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D >slurmd.log 2>&1 &
daemons+=($!)
timeout 30 sh -c 'until sinfo -h -o %t | grep -qx idle; do sleep 0.2; done'
[ "$(ss -Hltn | awk '{print $4}' | cut -d: -f1 | sort -u)" = 127.0.0.1 ]

/usr/bin/python3 -c "
import h5py, numpy
for n in range(20):
    with h5py.File(f'archive/{n}.h5', 'w') as file:
        file['d'] = numpy.arange(50_000) + n"
cp -r archive originals
# shellcheck disable=SC2016 # the backticks end a block of Markdown
sed -n '/^#!\/bin\/bash/,/^```/{/^```/!p}' "$root/docs/how-to-archive.md" >repack.sh
timeout 120 sbatch --wait repack.sh
grep -h '^Shard' slurm-*.out
h5press verify --exact originals archive | tail -n 2
h5press repack --in-place archive | grep '^20 file(s): 20 up to date'
