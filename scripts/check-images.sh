#!/usr/bin/env bash
# Build both images with buildah, run them against each other, and capture, recall, back up and restore.
# It needs root, buildah, curl and the free ports 18421 and 15432, but no Docker engine.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/env-file.sh
. scripts/env-file.sh

export BUILDAH_ISOLATION=chroot
url=http://127.0.0.1:18421
scratch=$(mktemp -d)
app='' db=''

# start NAME CONTAINER COMMAND...: buildah passes no signal on, so the command notes its own process id.
start() {
  # shellcheck disable=SC2016
  buildah run "$2" -- sh -c 'echo $$; exec "$@" >&2' sh "${@:3}" >"$scratch/$1.pid" 2>>"$scratch/$1.log" &
  echo $! >"$scratch/$1.job"
}

# stop NAME SIGNAL
stop() {
  [[ -s $scratch/$1.pid ]] || return 0
  kill "-$2" "$(<"$scratch/$1.pid")"
  rm "$scratch/$1.pid"
  wait "$(<"$scratch/$1.job")"
}

clean_up() {
  stop app TERM || true
  stop db INT || true
  for container in $app $db; do buildah rm "$container" >/dev/null; done
  rm -rf "$scratch"
}
trap clean_up EXIT

wait_for() { # DESCRIPTION COMMAND...
  for _ in {1..300}; do
    if "${@:2}" >/dev/null 2>&1; then echo "ok: $1"; return; fi
    sleep 1
  done
  tail -n 30 "$scratch"/*.log >&2
  echo "failed: $1" >&2
  exit 1
}

buildah bud --tag thoughtkeep-db --file db/Dockerfile .
buildah bud --tag thoughtkeep-app .
db=$(buildah from --pull-never thoughtkeep-db)
app=$(buildah from --pull-never thoughtkeep-app)

app_password=$(new_secret) admin_password=$(new_secret)
buildah config --env PGPORT=15432 --env THOUGHTKEEP_APP_PASSWORD="$app_password" \
  --env THOUGHTKEEP_ADMIN_PASSWORD="$admin_password" "$db"
buildah config \
  --env DATABASE_URL="postgresql://thoughtkeep_app:$app_password@127.0.0.1:15432/thoughtkeep" \
  --env DATABASE_ADMIN_URL="postgresql://thoughtkeep_admin:$admin_password@127.0.0.1:15432/thoughtkeep" "$app"

in_app() { buildah run "$app" -- "$@"; }
api() { curl --fail --silent --header "Authorization: Bearer ${key:-}" --json "$2" "$url/api/$1"; }
recalls() { api recall "{\"query\": \"$1\"}" | grep -F flowerpot; }
serve() {
  start app "$app" thoughtkeep serve --port "${url##*:}"
  wait_for 'the server is healthy' curl --fail --silent "$url/api/health"
}

start db "$db" bash /usr/share/thoughtkeep/start.sh -c listen_addresses=127.0.0.1
wait_for 'the database is healthy' buildah run "$db" -- pg_isready --host=127.0.0.1
serve
[[ $(in_app id -u) != 0 && $(buildah run "$db" -- id -u) != 0 ]]
echo 'ok: neither container runs as root'

key=$(in_app thoughtkeep user add check@example.org --json | grep -Eo 'tk_[^"]+')
api thoughts '{"text": "The spare bicycle key is under the blue flowerpot"}' >/dev/null
wait_for 'recall by keyword' recalls bicycle
wait_for 'recall by meaning' recalls 'bike unlocking'
in_app thoughtkeep doctor

backup=$(in_app thoughtkeep backup create --json | grep -Eo '/var/backups/[^"]+')
stop app TERM
in_app thoughtkeep backup restore "$backup" --replace
serve
wait_for 'recall after a restore' recalls bicycle
