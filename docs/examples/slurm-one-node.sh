#!/bin/bash
# With simctl's environment active:  sbatch slurm-one-node.sh --out night --tolerance 0.2
#SBATCH --job-name=simctl --cpus-per-task=32 --mem=12G --time=8:00:00 --requeue

exec simctl launch --resume "$@"
