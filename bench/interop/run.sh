#!/usr/bin/env bash
# Checks that ArviZ, pandas, R's posterior and CmdStanR read mcl's files, and find the same diagnostics.
#
#   micromamba create -y -p /tmp/interop -c conda-forge 'arviz<1' pandas r-posterior r-cmdstanr r-jsonlite
#   micromamba run -p /tmp/interop bench/interop/run.sh
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[[ -n ${MCL:-} ]] || go build -o "${MCL:=$work/mcl}" ../../cmd/mcl

run=(schools.mcl --seed 1 --chains 4 --draws 2000 --quiet)
"$MCL" sample "${run[@]}" --out "$work/draws.csv" --json >"$work/summary.json"
"$MCL" sample "${run[@]}" --out "$work/stan.csv" --format stan >/dev/null
"$MCL" compare schools.mcl --draws-from "$work/draws.csv" --json >"$work/loo.json" || (($? == 3))

"${PYTHON:-python3}" check.py "$work"
"${RSCRIPT:-Rscript}" check.R "$work"
