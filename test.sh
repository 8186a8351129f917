#!/usr/bin/env bash
# Runs the tests, after installing what they need. With arguments, it runs only pytest, with those.
set -euo pipefail
cd "$(dirname "$0")"
. scripts/dev-env.sh

[ $# = 0 ] || exec pytest "$@"
sdk/run.sh check
python -m evals smoke
pytest --quiet
