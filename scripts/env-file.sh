# shellcheck shell=bash
# Reading and changing .env in the current folder. The file is never run, since anything may be in it.

# env_get NAME [DEFAULT]
env_get() {
  local value=''
  if [[ -f .env ]]; then
    value=$(sed -En "s/^[[:space:]]*(export +)?$1 *= *//p" .env | tail -n 1 | tr -d "\r\"'")
  fi
  echo "${value:-${2:-}}"
}

# env_set NAME VALUE. The file may hold the only master key, so it is replaced in one step or not at all.
env_set() (
  set -e
  if [[ $(env_get "$1") == "$2" ]]; then return; fi
  umask 077
  touch .env
  sed -E "/^[[:space:]]*(export +)?$1 *=/d" .env | awk 1 >.env.new
  echo "$1=$2" >>.env.new
  sync .env.new
  mv .env.new .env
)

new_secret() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }
