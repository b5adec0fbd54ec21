#!/usr/bin/env bash
# Starts a Slurm cluster of one node, runs the given command in it, and stops it again.
# It needs root, iproute2, and Debian's slurm-wlm and munge. The cluster has a network namespace
# of its own with nothing but loopback, and keeps its key and its state in a temporary folder.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
	exec unshare --net --uts "$0" --inside "${@:?usage: with-slurm.sh COMMAND [ARGUMENT...]}"
fi
shift
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, the resolver takes the machine to have no IPv4

state=$(mktemp -d)
daemons=()
stop() {
	scancel --user root 2>/dev/null || true
	kill "${daemons[@]}" 2>/dev/null || true
	wait
	rm -rf "$state"
}
export SLURM_CONF=$state/slurm.conf
trap stop EXIT

cat >"$SLURM_CONF" <<END
ClusterName=mcl
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=localhost Default=YES State=UP
END

await() {
	for _ in {1..100}; do
		"$@" && return
		sleep 0.2
	done
	tail "$state"/*.log >&2
	echo "Slurm did not start" >&2
	return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

chmod 755 "$state" # munged wants its socket within everyone's reach
mungekey --create --keyfile "$state/munge.key"
munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
	--pid-file "$state/munged.pid" --seed-file "$state/munge.seed" &>"$state/munged.log" &
daemons+=($!)
await test -S "$state/munge.socket"
for daemon in slurmctld slurmd; do
	"$daemon" -D &>"$state/$daemon.log" &
	daemons+=($!)
done
await node_is_idle

"$@"
