#!/usr/bin/env bash
# Runs four shards as a Slurm job array, one of them twice, and again by hand, and compares the merged draws.
# Without a cluster: sudo MCL=/path/to/mcl ./with-slurm.sh ./check.sh
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export MCL=${MCL:-mcl}
work=$(mktemp -d -p "$PWD") # on a real cluster, the nodes must share this folder
trap 'rm -rf "$work"' EXIT
run=("$here/../orchards.mcl" --seed 1 --chains 16 --draws 1000)

sbatch --wait --array=1-4 --output="$work/%a.log" "$here/shards.sbatch" "$work/slurm" "${run[@]}" || {
	cat "$work"/*.log
	exit 1
}
rm "$work/slurm/0002.csv" # as if that task had failed
sbatch --wait --array=2 --output="$work/%a.log" "$here/shards.sbatch" "$work/slurm" "${run[@]}"
"$MCL" summary "$work"/slurm/*.csv --out "$work/slurm.csv"

for k in 1 2 3 4; do
	"$MCL" sample "${run[@]}" --shard $k/4 --out "$work/hand$k.csv" &>/dev/null || (($? == 3))
done
"$MCL" summary "$work"/hand?.csv --out "$work/hand.csv" >/dev/null

cmp "$work/slurm.csv" "$work/hand.csv"
echo "the $(($(wc -l <"$work/slurm.csv") - 1)) merged draws are the same, byte for byte"
