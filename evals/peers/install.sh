#!/usr/bin/env bash
# Installs mem0 and Hindsight into FOLDER, each in a venv of its own, with a stock Postgres and pgvector.
# Needs python3.11 and micromamba, and about 4 GB. Under root, the user `nobody` must be able to read FOLDER.
set -euo pipefail
folder=$(realpath -m "${1:?usage: evals/peers/install.sh FOLDER}")
mkdir -p "$folder"

micromamba create -y -q -p "$folder/postgres" -c conda-forge postgresql pgvector

python3.11 -m venv "$folder/mem0"
"$folder/mem0/bin/pip" install -q torch==2.13.0 'mem0ai[nlp]==2.2.1' 'spacy==3.8.*' sentence-transformers \
    'psycopg[binary,pool]'
# spaCy's English model is not on PyPI.
micromamba create -y -q -p "$folder/spacy-model" -c conda-forge --no-deps python=3.11 spacy-model-en_core_web_sm
cp -r "$folder"/spacy-model/lib/python3.11/site-packages/en_core_web_sm* "$folder/mem0/lib/python3.11/site-packages/"

python3.11 -m venv "$folder/hindsight"
# Hindsight 1.2.0 raises errors with dateparser 1.5.
"$folder/hindsight/bin/pip" install -q torch==2.13.0 'hindsight-api-slim[local-ml]==1.2.0' dateparser==1.4.2
