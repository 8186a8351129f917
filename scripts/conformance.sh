#!/usr/bin/env bash
# Runs the official MCP conformance scenarios that need no fixture tools, on both endpoints. Needs Node.js 22.
set -euo pipefail
cd "$(dirname "$0")/.."
node -e 'process.exit(+(parseInt(process.versions.node) < 22))' || { echo 'Install Node.js 22 or newer.' >&2; exit 1; }
. scripts/dev-env.sh

suite=$venv/conformance
npm install --silent --prefix "$suite" @modelcontextprotocol/conformance@0.2.0-alpha.12
python -m evals.conformance "$suite/node_modules/.bin/conformance"
