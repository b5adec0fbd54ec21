#!/usr/bin/env bash
# One task of a job array runs one shard. Number the tasks from 1:
#
#   sbatch --array=1-4 shards.sbatch parts model.mcl --seed 1 --chains 64 --draws 1000
#   mcl summary parts/*.csv --out draws.csv
#
# The first argument is a folder for the parts, and the rest go to mcl sample.
#
#SBATCH --job-name=mcl
#SBATCH --cpus-per-task=1
#SBATCH --requeue
set -euo pipefail

folder=$1
shift
mkdir -p "$folder"
# Set SHARDS to submit only some of the tasks again.
shards=${SHARDS:-$SLURM_ARRAY_TASK_MAX}

# A task that Slurm has requeued goes on from its checkpoint.
status=0
"${MCL:-mcl}" sample "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" \
	--out "$folder/$(printf %04d "$SLURM_ARRAY_TASK_ID").csv" --resume || status=$?

# Status 3 judges this part alone, which may have too few draws. The verdict that counts is mcl summary's.
((status == 0 || status == 3)) || exit "$status"
