#!/usr/bin/env bash
# Runs the tests, after installing what they need. With arguments, it runs only pytest, with those.
set -euo pipefail
cd "$(dirname "$0")"
. scripts/dev-env.sh

[ $# = 0 ] || exec pytest "$@"
sdk/run.sh check &
python -m evals smoke
wait $!
# Three keep two cores busy, since tests often wait for a server. Each has a Postgres of its own.
pytest --quiet --numprocesses 3 --dist loadfile
