#!/usr/bin/env bash
# Checks that CmdStanPy, ArviZ, pandas, pyarrow, CmdStanR and R's posterior read mcl's files, and find the same
# diagnostics. It installs them from conda-forge with micromamba, unless the environment $READERS is there already.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[[ -n ${MCL:-} ]] || go build -o "${MCL:=$work/mcl}" ../../cmd/mcl
[[ -d ${READERS:=${XDG_CACHE_HOME:-$HOME/.cache}/mcl-readers} ]] ||
	micromamba create -y -p "$READERS" -c conda-forge \
		'arviz>=1' cmdstanpy pandas pyarrow scipy r-cmdstanr r-posterior r-jsonlite

# Short runs may end with status 3, which says only that they have not converged.
mcl() { "$MCL" "$@" 2>"$work/log" || (($? == 3)) || { cat "$work/log" >&2 && false; }; }

# Each folder gets the draws of one run as a table and as Stan files.
both() {
	local folder=$work/runs/$1
	shift
	mkdir -p "$folder"
	mcl sample "$@" --seed 1 --quiet --out "$folder/draws.csv" --json >"$folder/summary.json"
	mcl sample "$@" --seed 1 --quiet --out "$folder/stan.csv" --format stan >/dev/null
}

both schools schools.mcl --chains 4 --draws 2500
for method in nuts hmc baoab eqn metropolis sgld importance rejection; do
	both "$method" mean.mcl --method "$method" --chains 2 --draws 200
done
both forward prior.mcl --method forward --chains 2 --draws 200
both gibbs coin.mcl --chains 2 --draws 200
both divergent mean.mcl --method nuts --step 1.5 --chains 2 --draws 200
both deep mean.mcl --method nuts --step 0.0001 --warmup 1 --chains 2 --draws 20

mkdir "$work/runs/shards" "$work/runs/merged"
for shard in 1 2; do
	run=(sample schools.mcl --seed 1 --chains 4 --draws 200 --shard "$shard/2" --quiet)
	mcl "${run[@]}" --out "$work/shard$shard.csv" >/dev/null
	mcl "${run[@]}" --out "$work/runs/shards/stan.csv" --format stan >/dev/null
done
mcl summary "$work"/shard?.csv --out "$work/runs/shards/draws.csv" >/dev/null
mcl summary "$work"/shard?.csv --out "$work/runs/merged/stan.csv" --format stan >/dev/null
cp "$work/runs/shards/draws.csv" "$work/runs/merged"

for ending in csv csv.gz parquet; do
	mcl sample schools.mcl --seed 1 --draws 200 --out "$work/plain.$ending" >/dev/null
	mcl sample schools.mcl --seed 1 --draws 50 --by school --out "$work/grouped.$ending" >/dev/null
	mcl fit mean.mcl --out "$work/fit.$ending" >/dev/null
done
mcl compare schools.mcl --draws-from "$work/runs/schools/draws.csv" --json >"$work/loo.json"

micromamba run -p "$READERS" python check.py "$work"
micromamba run -p "$READERS" Rscript check.R "$work"
