#!/usr/bin/env bash
# The `thoughtkeep` command of a Docker installation. It runs in the container, unless it needs this machine.
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/env-file.sh
. "$checkout/scripts/env-file.sh"

no_terminal=true
if [[ -t 0 && -t 1 ]]; then no_terminal=false; fi

compose() { (cd "$checkout" && docker compose "$@"); }

in_container() {
  if [[ $(compose ps --status running --quiet app) ]]; then
    compose exec "-T=$no_terminal" app "$@"
  else
    compose run --rm "-T=$no_terminal" app "$@"
  fi
}

# As on a native installation, the only user of a server needs no login on its machine.
log_in_once() {
  local key host
  if [[ -e ${XDG_CONFIG_HOME:-$HOME/.config}/thoughtkeep/login.json || ${THOUGHTKEEP_API_KEY:-} ]]; then return; fi
  key=$(in_container thoughtkeep key terminal </dev/null)
  host=$(cd "$checkout" && env_get THOUGHTKEEP_BIND 127.0.0.1):$(cd "$checkout" && env_get THOUGHTKEEP_PORT 8421)
  THOUGHTKEEP_API_KEY=$key "$checkout/.venv/bin/thoughtkeep" login "http://${host/0.0.0.0/127.0.0.1}" >&2
}

on_host() {
  if [[ ! -e $checkout/.venv/installed ]]; then
    in_container thoughtkeep "$@"
    return
  fi
  if [[ $1 != login && " $* " != *" --help "* ]]; then log_in_once; fi
  exec "$checkout/.venv/bin/thoughtkeep" "$@"
}

restore() {
  compose stop app
  trap 'compose up --detach app' EXIT
  in_container thoughtkeep "$@"
}

# The container cannot read this machine's files.
with_copy() { no_terminal=true in_container thoughtkeep "$1" "$2" <"$3"; }

# The container cannot rewrite a key that is in .env. The old one stays behind the new, for the backups.
rotate() {
  cd "$checkout"
  if [[ -z $(env_get TENANT_MASTER_KEY) ]]; then
    in_container thoughtkeep master-key rotate
    return
  fi
  if [[ -z $(env_get THOUGHTKEEP_ROTATING) ]]; then
    env_set TENANT_MASTER_KEY "$(new_secret),$(env_get TENANT_MASTER_KEY)"
    env_set THOUGHTKEEP_ROTATING yes
  fi
  compose up --detach --wait app
  in_container thoughtkeep master-key rotate
  env_set THOUGHTKEEP_ROTATING ''
}

case "$* " in
  'backup restore '*--help*) in_container thoughtkeep "$@" ;;
  'backup restore '?*) restore "$@" ;;
  'master-key rotate ') rotate ;;
  'master-key add '[!-]* | 'master-key confirm '[!-]*) with_copy "$@" ;;
  'serve ') compose up --detach --wait ;;
  'service '*) echo 'Docker keeps Thoughtkeep running, so it needs no service.' >&2; exit 1 ;;
  'connect '* | 'export '* | 'import '* | 'login '* | 'mcp '* | 'recall '* | 'remember '* | 'repo '*) on_host "$@" ;;
  *) in_container thoughtkeep "$@" ;;
esac
