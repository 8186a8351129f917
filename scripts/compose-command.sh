#!/usr/bin/env bash
# The `thoughtkeep` command of a Docker installation. It runs in the container, unless it needs this machine.
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/env-file.sh
. "$checkout/scripts/env-file.sh"
# shellcheck source=scripts/python-env.sh
. "$checkout/scripts/python-env.sh"

no_terminal=true
if [[ -t 0 && -t 1 ]]; then no_terminal=false; fi

setting() { (cd "$checkout" && env_get "$@"); }

# Git Bash would rewrite a path of the container into one of Windows.
compose() { (cd "$checkout" && MSYS_NO_PATHCONV=1 "$(env_get THOUGHTKEEP_ENGINE docker)" compose "$@"); }

in_container() {
  if [[ $(compose ps --status running --quiet app) ]]; then
    compose exec "-T=$no_terminal" app "$@"
  else
    compose run --rm "-T=$no_terminal" app "$@"
  fi
}

# As on a native installation, the only user of a server needs no login on its machine.
log_in_once() {
  local key url
  if [[ ${THOUGHTKEEP_API_KEY:-} ]]; then return; fi
  url=$(setting THOUGHTKEEP_BIND 127.0.0.1):$(setting THOUGHTKEEP_PORT 8421)
  url=http://${url/0.0.0.0/127.0.0.1}
  if [[ $(setting COMPOSE_PROJECT_NAME thoughtkeep) != thoughtkeep ]]; then
    export THOUGHTKEEP_URL=${THOUGHTKEEP_URL:-$url} # The saved login may be the first installation's.
  fi
  if [[ -e ${XDG_CONFIG_HOME:-$HOME/.config}/thoughtkeep/login.json ]]; then return; fi
  key=$(in_container thoughtkeep key terminal </dev/null)
  THOUGHTKEEP_API_KEY=$key "$checkout/$VENV_BIN/thoughtkeep" login "$url" </dev/null >&2
}

on_host() {
  if [[ ! -e $checkout/.venv/installed ]]; then
    echo "\`thoughtkeep $1\` works on this machine, not in the container, and so needs Python $PYTHONS or uv." \
      "Install one, and run $checkout/install.sh again." >&2
    exit 1
  fi
  if [[ ! $1 =~ ^(login|hook|disconnect)$ && " $* " != *" --help "* ]]; then log_in_once; fi
  exec "$checkout/$VENV_BIN/thoughtkeep" "$@"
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
  'fetch '*) echo 'The containers fetch what they need by themselves.' >&2; exit 1 ;;
  # Only what is known to work on the store goes to the container, so that a new command never acts there by mistake.
  ' ' | -* | 'backup '* | 'config '* | 'consolidate '* | 'demo '* | 'doctor '* | 'graph '* | 'key '* | 'link '* | \
    'master-key '* | 'status '* | 'user '* | 'worker '*) in_container thoughtkeep "$@" ;;
  *) on_host "$@" ;;
esac
