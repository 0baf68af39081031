#!/usr/bin/env bash
# Runs jobs under real launchers, and requires each to give the output of a serial run.
#
# usage: scripts/clusters.sh ROOT2H5 [slurm] [mpich] [hosts]
#
# It needs root, Debian's slurmctld, slurmd, slurm-client, bindfs, iproute2 and hdf5-tools, and MPICH's mpiexec in
# $MPIEXEC or as mpiexec.mpich. Everything runs in new namespaces, which have no network and end with the script.
set -euo pipefail

if [ -z "${LAB:-}" ]; then
	LAB=$(mktemp -d)
	export LAB
	trap 'rm -rf "$LAB"' EXIT
	mkdir "$LAB/bin"
	cp "$1" "$LAB/bin/root2h5"
	unshare --net --uts --mount --pid --fork --kill-child --mount-proc "$0" "${@:2}"
	exit
fi

repository=$(cd "$(dirname "$0")/.." && pwd)
mpiexec=${MPIEXEC:-mpiexec.mpich}
export PATH=$LAB/bin:$PATH:/usr/sbin

fail() {
	echo "FAIL: $*" >&2
	tail -n 20 "$LAB"/*.log >&2
	exit 1
}

# Waits up to a minute for a command to succeed.
await() {
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.1
	done
	fail "gave up waiting for: $*"
}

# usage: check NAME OUTPUT. Ranks that each ran the whole job would have failed on each other's output.
check() {
	root2h5 verify --files-from list "$2" >verify.log 2>&1 || fail "$1: the output does not verify"
	h5diff serial.h5 "$2" /Leaves >h5diff.log 2>&1 || fail "$1: the output differs from the serial one"
	[ -z "$(find "$(dirname "$2")" -name '*.ranks' -o -name '*.root2h5-*')" ] || fail "$1: files are left behind"
	echo "ok: $1"
}

prepare() {
	ip link set lo up
	hostname localhost
	cd "$LAB"
	for codec in none zlib lz4 lzma zstd; do
		cp "$repository/testdata/leaves_$codec.root" .
		echo "$LAB/leaves_$codec.root"
	done >list
	root2h5 convert --files-from list -o serial.h5 >serial.log
}

start_slurm() {
	export SLURM_CONF=$LAB/slurm.conf
	cat >"$SLURM_CONF" <<-EOF
		ClusterName=test
		SlurmctldHost=localhost
		AuthType=auth/none
		CredType=cred/none
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		ProctrackType=proctrack/pgid
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		SlurmdParameters=config_overrides
		StateSaveLocation=$LAB/state
		SlurmdSpoolDir=$LAB/spool
		SlurmctldPidFile=$LAB/slurmctld.pid
		SlurmdPidFile=$LAB/slurmd.pid
		AuthInfo=cred_expire=5
		KillWait=2
		NodeName=localhost CPUs=16
		PartitionName=all Nodes=localhost Default=yes
	EOF
	mkdir state spool
	ip address add 10.9.1.1/32 dev lo # glibc resolves no IPv4 name on a host that has only 127.0.0.1
	slurmctld -D >slurmctld.log 2>&1 &
	slurmd -D >slurmd.log 2>&1 &
	await is_idle
}

is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
has_ended() { [ -z "$(squeue -h -j "$1" 2>/dev/null)" ]; }

# Runs a command in the shell of `srun --pty`, in an allocation of 4 tasks.
interactively() {
	echo "[ \$SLURM_PROCID != 0 ] || { $1; echo \$? >status; }" >typed
	script -qec "srun -n 4 --pty bash typed" /dev/null </dev/null >interactive.log
	[ "$(cat status)" = 0 ] || fail "in an interactive shell: $1"
}

slurm() {
	start_slurm
	local convert='root2h5 convert --files-from list --threads 1' submit='sbatch --wait -Q -o batch.log'
	$submit -n 3 --wrap "srun $convert -o batch.h5" || fail batch
	check "srun in a batch job" batch.h5

	# Slurm's plug-in for Cray's MPI writes the same variables and file as PALS does.
	srun --mpi=cray_shasta -n 3 env -u SLURM_STEP_ID -u PMI_RANK -u PMI_SIZE $convert -o pals.h5 >pals.log 2>&1 || fail PALS
	check "the variables of PALS" pals.h5

	interactively "$convert -o shell.h5 && srun --overlap -n 3 $convert -o step.h5 &&
		$submit -n 3 --wrap '$convert -o script.h5 && srun $convert -o submitted.h5 && exec $convert -o exec.h5'"
	check "no srun in an interactive shell" shell.h5
	check "srun in an interactive shell" step.h5
	check "no srun in a batch job from an interactive shell" script.h5
	check "exec in a batch job from an interactive shell" exec.h5
	check "srun in a batch job from an interactive shell" submitted.h5

	requeue
}

# A slow disk keeps the first run busy writing until it is requeued. The second run resumes it, on the fast disk.
requeue() {
	local job
	mkdir fast slow
	bindfs --write-rate=20k fast slow
	ln -s slow disk
	job=$(sbatch --parsable --requeue -n 3 -o requeued.log --open-mode append \
		--wrap "echo started; srun root2h5 convert --files-from list --threads 1 -o disk/requeued.h5 --resume")
	await test -s fast/requeued.h5.root2h5-partial
	scontrol requeuehold "$job"
	await is_idle
	ln -sfn fast disk
	scontrol release "$job"
	scontrol update jobid="$job" starttime=now
	await has_ended "$job"
	[ "$(grep -c started requeued.log)" = 2 ] || fail "the job did not run twice"
	check "a requeued job" fast/requeued.h5
}

mpich() {
	local convert='root2h5 convert --files-from list --threads 1'
	"$mpiexec" -n 3 $convert -o hydra.h5 >mpich.log 2>&1 || fail mpiexec
	check "MPICH" hydra.h5
	"$mpiexec" -pmi-port -n 3 sh -c "$convert -o port.h5 && root2h5 verify --files-from list port.h5" >mpich.log 2>&1 || fail "mpiexec -pmi-port"
	check "MPICH with -pmi-port" port.h5
}

# Each host sees the directory "server" as "shared", through a cache of its own. Like NFS's, the cache keeps names,
# absent names and attributes for 30 seconds, and data until the file is opened again.
start_hosts() {
	mount -t tmpfs none /run
	mkdir server shared
	ip link add cluster type bridge
	ip address add 10.9.0.100/24 dev cluster
	ip link set cluster up
	for n in 1 2 3 4; do
		ip netns add host$n
		ip link add port$n master cluster up type veth peer name eth0 netns host$n
		ip -n host$n address add 10.9.0.$n/24 dev eth0
		ip -n host$n link set eth0 up
		ip -n host$n link set lo up
		mkdir cache$n
		bindfs --multithreaded --enable-lock-forwarding -o negative_timeout=30,entry_timeout=30,attr_timeout=30 server cache$n
	done
	cat >bin/on <<-'EOF'
		#!/bin/sh
		# usage: on 10.9.0.N COMMAND, as for rsh
		n=${1##*.}
		shift
		exec ip netns exec host$n unshare --uts --mount sh -c "hostname host$n && mount --bind $LAB/cache$n $LAB/shared && $*"
	EOF
	chmod +x bin/on
}

on_hosts() {
	"$mpiexec" -launcher rsh -launcher-exec "$LAB/bin/on" -localhost 10.9.0.100 -hosts "${HOSTS:-10.9.0.1,10.9.0.2,10.9.0.3,10.9.0.4}" -n 4 \
		root2h5 "$@" --threads 1 >hosts.log 2>&1 || fail "on 4 hosts: $*"
}

hosts() {
	start_hosts
	local reversed=10.9.0.4,10.9.0.3,10.9.0.2,10.9.0.1
	for n in 1 2 3 4; do
		on 10.9.0.$n "ls shared/out.h5 shared/out.h5.root2h5-partial shared/out.h5.ranks" >/dev/null 2>&1 || true
	done
	on_hosts convert --files-from list -o shared/out.h5 --verify
	on_hosts verify --files-from list shared/out.h5
	check "4 hosts that have seen the output absent" server/out.h5

	head -n 2 list >first
	HOSTS=$reversed on_hosts convert --files-from first -o shared/out.h5 --force
	sed -n 3p list >second
	on_hosts convert --files-from second -o shared/out.h5 --append --verify
	tail -n 2 list >third
	HOSTS=$reversed on_hosts convert --files-from third -o shared/out.h5 --append
	on_hosts verify --files-from list shared/out.h5
	check "4 hosts that take turns to replace and append" server/out.h5
}

prepare
[ $# -gt 0 ] || set -- slurm mpich hosts
for scenario; do
	case $scenario in
	slurm | mpich | hosts) "$scenario" ;;
	*) fail "there is no scenario $scenario" ;;
	esac
done
