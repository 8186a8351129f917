#!/usr/bin/env bash
# Start the database container: make the cluster if there is none, set up its roles, then serve.
set -euo pipefail
: "${THOUGHTKEEP_APP_PASSWORD:?}" "${THOUGHTKEEP_ADMIN_PASSWORD:?}"
here=$(dirname "$0")

if [[ ! -d $PGDATA ]]; then
  # Made under another name, so that a half-made cluster is never taken for the real one.
  draft=$PGDATA.new
  rm -rf "$draft"
  # The superuser has no password, so it can be reached only from inside this container.
  initdb --pgdata="$draft" --auth-local=peer --auth-host=scram-sha-256 --encoding=UTF8 --locale=C \
    --locale-provider=builtin --builtin-locale=C.UTF-8 --data-checksums --no-instructions
  cat "$here/settings.conf" >>"$draft/postgresql.conf"
  echo 'host thoughtkeep thoughtkeep_app,thoughtkeep_admin all scram-sha-256' >>"$draft/pg_hba.conf"
  mv "$draft" "$PGDATA"
fi

# Off the network until the roles are ready, so that the health check cannot pass early.
pg_ctl start --wait --timeout=3600 --options='-c listen_addresses='
psql --no-psqlrc --quiet --file="$here/first_start.sql"
pg_ctl stop --wait --mode=fast
exec postgres -c 'listen_addresses=*' "$@"
