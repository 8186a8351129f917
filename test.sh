#!/usr/bin/env bash
# Runs the tests, after installing what they need. With arguments, it runs only pytest, with those.
set -euo pipefail
cd "$(dirname "$0")"
. scripts/dev-env.sh

[ $# = 0 ] || exec pytest "$@"
{ python -m evals smoke && sdk/run.sh check; } &
failed=0
# Three keep two cores busy, since tests often wait for a server. Each has a Postgres of its own.
pytest --quiet --numprocesses 3 --dist loadfile --no-loadscope-reorder || failed=1
wait $! || { echo "The smoke benchmark or the check of the client libraries failed: see above." >&2; failed=1; }
exit $failed
