#!/usr/bin/env bash
# One task of a job array runs one shard. Number the tasks from 1:
#
#   sbatch --array=1-4 shards.sbatch parts model.mcl --seed 1 --chains 64 --draws 1000
#   mcl summary parts/*.csv --out draws.csv
#
# The first argument is a folder for the parts, and the rest go to mcl sample.
# To run a task again, submit the same line with its number alone, as in --array=2.
#
#SBATCH --job-name=mcl
#SBATCH --cpus-per-task=1
#SBATCH --requeue
set -euo pipefail

folder=$1
shift
mkdir -p "$folder"
# The first submission records the number of shards, so that --array=2 later means shard 2 of as many.
if [[ -s $folder/shards ]]; then
	shards=$(<"$folder/shards")
elif [[ -n ${SHARDS:-} ]] || ((SLURM_ARRAY_TASK_COUNT == SLURM_ARRAY_TASK_MAX)); then
	shards=${SHARDS:-$SLURM_ARRAY_TASK_MAX}
	echo "$shards" >"$folder/.shards.$SLURM_ARRAY_TASK_ID"
	mv "$folder/.shards.$SLURM_ARRAY_TASK_ID" "$folder/shards"
else
	echo "these are only some of a job's tasks: set SHARDS to the number of them all" >&2
	exit 2
fi
if ((SLURM_ARRAY_TASK_MAX > shards || ${SHARDS:-$shards} != shards)); then
	echo "$folder holds a job of $shards shards: use another folder" >&2
	exit 2
fi

# Slurm kills what is left once this script has ended, so it waits for mcl to write its draws.
trap : TERM

# A task that Slurm has requeued goes on from its checkpoint.
status=0
"${MCL:-mcl}" sample "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" \
	--out "$folder/$(printf %04d "$SLURM_ARRAY_TASK_ID").csv" --resume || status=$?

# Status 3 judges this part alone, which may have too few draws. The verdict that counts is mcl summary's.
((status == 0 || status == 3)) || exit "$status"
