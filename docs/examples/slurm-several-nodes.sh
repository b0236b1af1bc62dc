#!/bin/bash
# With simctl's environment active:  sbatch slurm-several-nodes.sh --out night --tolerance 0.1
#SBATCH --job-name=simctl --nodes=4 --ntasks-per-node=1 --cpus-per-task=16 --mem=8G
#SBATCH --time=8:00:00 --requeue
set -euo pipefail
trap 'kill $(jobs -p) || true; wait' EXIT

# Other users can reach these nodes' ports, so every job has a token of its own.
RAY_AUTH_TOKEN=$(python -P -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0
export RAY_USAGE_STATS_REPORT_URL=disabled RAY_enable_worker_prestart=0
export RAY_TMPDIR=${RAY_TMPDIR:-/tmp/ray-$SLURM_JOB_ID}
port=$((20000 + SLURM_JOB_ID % 10000))
address=$SLURMD_NODENAME:$port

# Left alone, Ray would take each whole node, whatever Slurm allows.
start='exec ray start --block --num-cpus="$(python -P -m cluster.execution.allowance)" \
    --object-store-memory=1000000000 --min-worker-port=0 --max-worker-port=0 \
    --dashboard-agent-listen-port=0 --disable-usage-stats "$@"'

# A head probes cloud metadata addresses, unless its HOME holds a cluster's configuration.
mkdir -p -m 700 "$RAY_TMPDIR/home" && echo '{}' > "$RAY_TMPDIR/home/ray_bootstrap_config.yaml"
SIMCTL_CACHE_DIR=${SIMCTL_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/simctl} \
    PYTHONUSERBASE=${PYTHONUSERBASE:-$HOME/.local} HOME=$RAY_TMPDIR/home \
    bash -c "$start" ray --head --port="$port" --include-dashboard=false &
head=$!
until ray health-check --address="$address" 2>/dev/null; do
    kill -0 "$head"  # ends the job if the head has failed
    sleep 1
done
if ((SLURM_JOB_NUM_NODES > 1)); then
    others=$((SLURM_JOB_NUM_NODES - 1))
    srun --nodes="$others" --ntasks="$others" --cpus-per-task="$SLURM_CPUS_PER_TASK" \
        --exclude="$SLURMD_NODENAME" bash -c "$start" ray --address="$address" &
fi

simctl launch --resume --address "$address" "$@"
