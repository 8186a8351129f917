#!/usr/bin/env bash
# sdk/run.sh generate   rewrites the generated files from a running server's /api/schema
# sdk/run.sh check      fails if they are stale, and tests each library against that server
# Source scripts/dev-env.sh first. It also needs npm, and for `check` the .NET 10 SDK or micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
action=${1:?usage: sdk/run.sh generate|check}
tools=$PWD/sdk/.tools

uv venv --quiet --allow-existing --python "$(command -v python)" "$tools/python"
uv pip install --quiet --python "$tools/python" datamodel-code-generator==0.114.0
npm install --prefix sdk/typescript --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error
export PATH=$PATH:$tools/python/bin

if [[ $action == check && $(dotnet --version 2>/dev/null) != 10.* ]]; then
    [[ -d $tools/dotnet ]] || micromamba create -y -q -p "$tools/dotnet" -c conda-forge dotnet-sdk=10
    export DOTNET_ROOT=$tools/dotnet/lib/dotnet PATH=$tools/dotnet/lib/dotnet:$PATH
fi
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

exec python -m sdk.tooling "$action"
