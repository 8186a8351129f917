#!/usr/bin/env bash
# Makes every trained weight again: the three adapters, then the judges that read them.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/dev-env.sh

torch=$PWD/.venv-training
[ -x "$torch/bin/pip" ] || "${PYTHON:-python3}" -m venv "$torch"
"$torch/bin/pip" install --quiet --requirement training/requirements.txt
for name in english multilingual; do
  PYTHONPATH=app "$torch/bin/python" -m training.adapter "$name" "app/thoughtkeep/core/inference/adapters/$name.npz"
done
PYTHONPATH=app "$torch/bin/python" -m training.reranker app/thoughtkeep/core/inference/adapters/reranker.npz
python -m training.judges
python -m training.remarks
