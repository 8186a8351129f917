#!/usr/bin/env bash
# Install Thoughtkeep and start it: in Docker if an engine runs here, else in a Python environment.
# It is safe to run again. Its choices are kept in .env, and a secret there is never replaced.
# It must also run in the bash 3.2 of macOS, and in Git Bash on Windows.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=scripts/env-file.sh
. scripts/env-file.sh
# shellcheck source=scripts/python-env.sh
. scripts/python-env.sh

usage() {
  cat <<'USAGE'
Usage: ./install.sh [OPTION]...

  --lan             Let other machines on the network connect.
  --public-url URL  Answer at this address, behind a proxy or tunnel of yours. Implies --lan.
  --domain NAME     Serve https://NAME, with a certificate from Let's Encrypt. Needs Docker.
  --host ADDRESS    Listen on this address only; 127.0.0.1 undoes --lan.
  --port PORT       Listen on this port (8421).
  --upgrade         Rebuild from this checkout, and migrate. Run it after `git pull`.
  --no-docker       Use a Python environment, even if Docker is there.
  --podman          Use Podman in Docker's place.
  --name NAME       What the containers and volumes are called (thoughtkeep).
  --client          Install only the commands that talk to a server elsewhere.
  --no-start        Install, but do not start.
USAGE
}

fail() { echo "install.sh: $*" >&2; exit 1; }

host='' port='' public_url='' domain='' name='' asked='' lan=false upgrade=false start=true
while (($#)); do
  case $1 in
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
    --lan) lan=true ;;
    --public-url | --domain | --host | --port | --name)
      [[ ${2:-} ]] || fail "$1 needs a value."
      option=${1#--}
      printf -v "${option//-/_}" %s "$2"
      shift ;;
    --upgrade) upgrade=true ;;
    --no-docker) asked=native ;;
    --podman | --client) asked=${1#--} ;;
    --no-start) start=false ;;
    -h | --help) usage; exit ;;
    *) usage >&2; fail "there is no option $1." ;;
  esac
  shift
done

check_options() {
  [[ $port =~ ^([1-9][0-9]{0,4})?$ && ${port:-1} -le 65535 ]] || fail "--port takes a number up to 65535."
  [[ $host =~ ^[0-9.]*$ ]] || fail "--host takes an IPv4 address, such as 127.0.0.1."
  [[ $name =~ ^([a-z0-9][a-z0-9_-]*)?$ ]] || fail "--name takes small letters, digits, - and _."
  [[ $domain =~ ^([A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+)?$ ]] || fail "--domain takes a name, such as memory.example.org."
  [[ $public_url =~ ^(https?://[A-Za-z0-9.-]+(:[0-9]+)?/?)?$ ]] ||
    fail "--public-url takes an address with no path, such as https://memory.example.org."
  [[ -z $domain || -z $public_url ]] || fail "give --domain or --public-url, not both."
  if [[ -z $host ]] && { $lan || [[ $public_url ]]; }; then host=0.0.0.0; fi
  if [[ $domain ]]; then public_url=https://$domain host=${host:-127.0.0.1}; fi
  host=${host:-$(env_get THOUGHTKEEP_BIND 127.0.0.1)}
  port=${port:-$(env_get THOUGHTKEEP_PORT 8421)}
}

answers() { "$1" info >/dev/null 2>&1; }

# podman-compose and Compose 1 lack options that these scripts use.
has_compose() { [[ $("$1" compose ps --help 2>/dev/null) == *--status* ]]; }

# The ways keep their data apart, so changing over unasked would look like losing everything.
choose_way() {
  saved=$(env_get THOUGHTKEEP_INSTALL)
  engine=$(env_get THOUGHTKEEP_ENGINE docker)
  if [[ $saved == compose ]]; then
    [[ ${asked:-$engine} == "$engine" ]] || fail "this installation runs in $engine. docs/self-hosting.md says how to move it."
    answers "$engine" || fail "this installation runs in $engine, which does not answer. Start $engine, and try again."
    way=compose
  elif [[ $saved == native ]]; then
    [[ ${asked:-native} == native ]] || fail "this installation is a server without Docker. docs/self-hosting.md says how to move it."
    way=native
  elif [[ $asked == podman ]]; then
    answers podman || fail "Podman does not answer. Install it, or run \`podman machine start\`."
    way=compose engine=podman
  elif [[ ${asked:-$saved} ]]; then
    way=${asked:-$saved}
  elif answers docker && has_compose docker; then
    way=compose engine=docker
  else
    way=native
  fi
  [[ $way == compose || -z $domain ]] ||
    fail "--domain needs Docker. Without it, run an HTTPS proxy of your own and give --public-url."
}

check_command_folder() {
  bin_dir=$HOME/.local/bin
  if ((EUID == 0)); then bin_dir=/usr/local/bin; fi
  bin_dir=${THOUGHTKEEP_BIN_DIR:-$bin_dir}
  local nearest=$bin_dir
  while [[ ! -e $nearest ]]; do nearest=$(dirname "$nearest"); done
  [[ -d $nearest && -w $nearest ]] || fail "the command cannot be put in $bin_dir. Name another folder in THOUGHTKEEP_BIN_DIR."
  [[ -w . ]] || fail "$PWD cannot be written to. Clone into a folder of your own."
}

check_compose() {
  local own
  has_compose "$engine" || fail "\`$engine compose\` is missing or too old. Install Docker Compose 2 or newer."
  if [[ $(command -v "$engine") == */snap/bin/* && $(pwd -P) != "$HOME"/[!.]* ]]; then
    fail "Docker from a snap reads only folders in $HOME that are not hidden. Clone there, or give --no-docker."
  fi
  own=$(env_get COMPOSE_PROJECT_NAME "$([[ $saved != compose ]] || echo thoughtkeep)")
  [[ $saved != compose || ${name:-$own} == "$own" ]] || fail "this installation is called $own, and --name would leave its data behind."
  if [[ -z $name$own ]] && "$engine" volume inspect thoughtkeep_database >/dev/null 2>&1; then
    fail "$engine holds a Thoughtkeep from another clone. To take its data over, give --name thoughtkeep;" \
      "for a second one, give another --name and --port."
  fi
  name=${name:-${own:-thoughtkeep}}
}

check_python() {
  python=$(find_python) || fail "install $1a 64-bit Python $PYTHONS with pip or venv (on Debian: apt install python3-venv), or uv."
}

check_native() {
  local libc
  [[ $(uname -s) == Linux ]] || fail "on $(uname -s) the server runs in Docker. Start Docker Desktop, or give --podman;" \
    "for a server elsewhere, give --client."
  [[ $(uname -m) =~ ^(x86_64|aarch64)$ ]] || fail "Thoughtkeep runs on x86-64 and arm64, and this system is $(uname -m)."
  libc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || true
  [[ $libc =~ ^glibc\ 2\.([0-9]+) && ${BASH_REMATCH[1]} -ge 28 ]] || fail "this Linux has no glibc 2.28 or newer. Install Docker, and try again."
  check_python 'Docker, or '
  if [[ -z ${DATABASE_URL:-} ]]; then
    [[ $(setpriv --help 2>/dev/null) == *pdeathsig* ]] || fail "install util-linux 2.33 or newer: the database needs its setpriv."
    [[ -d /usr/share/zoneinfo ]] || fail "install the package tzdata: the database needs its time zones."
  fi
  [[ -e .venv/installed || $(df -Pk . | awk 'NR == 2 { print $4 }') -gt 2000000 ]] ||
    fail "the disk of $PWD has less than 2 GB free. Make room, or clone elsewhere."
  if $start && ! service is-enabled && command -v "$python" >/dev/null; then
    "$python" -c 'import socket, sys; socket.create_server((sys.argv[1], int(sys.argv[2])))' "$host" "$port" 2>/dev/null ||
      fail "$host:$port is in use, or not yours to use. Stop what runs there, or give another --port or --host."
  fi
}

# As core/store/embedded/binaries.py and mirror.py look for them.
has_postgres_or_its_source() {
  local folder own="'(https?|mirror\+file):[^ ]+/dists/(bookworm|trixie|forky|stable|testing)-updates/"
  for folder in /usr/share/postgresql/17 /usr/pgsql-17/share; do
    if ls "$folder"/extension/{vector,age,pg_cron}.control >/dev/null 2>&1; then return; fi
  done
  [[ ${DATABASE_URL:-} || $(apt-get --print-uris update 2>/dev/null) =~ $own ]]
}

# mirror_at ADDRESS: Debian's list shows a mirror's host and its folder apart, so either form will do.
mirror_at() {
  local address=${1%/} each
  [[ $address == *://* ]] || address=http://$address # What it gives is checked against Debian's signature.
  [[ $address =~ ^https?://[^[:space:]\"\']+$ ]] || return
  if ! command -v "$python" >/dev/null; then echo "$address"; return; fi # uv has yet to fetch a Python.
  for each in "$address" "$address/debian"; do
    if "$python" -c 'import sys, urllib.request as web; assert b"PGP" in web.urlopen(sys.argv[1], timeout=15).read(99)' \
      "$each/dists/trixie/InRelease" 2>/dev/null; then
      echo "$each"
      return
    fi
  done
  return 1
}

choose_mirror() {
  local given=${THOUGHTKEEP_DEBIAN_MIRROR:-} need="PostgreSQL comes from a Debian mirror; Debian's website lists them."
  mirror=$(env_get THOUGHTKEEP_DEBIAN_MIRROR)
  if [[ $given ]]; then
    mirror=$(mirror_at "$given") || fail "$given does not answer as a mirror of Debian 13. Correct THOUGHTKEEP_DEBIAN_MIRROR."
  elif [[ -z $mirror ]] && ! has_postgres_or_its_source; then
    [[ -t 0 ]] || fail "$need Name one in THOUGHTKEEP_DEBIAN_MIRROR."
    echo "$need"
    while read -rp 'The address of one near you: ' given || fail "no mirror was named."; do
      if mirror=$(mirror_at "$given"); then break; fi
      echo "That does not answer as a mirror of Debian 13. Try another."
    done
  fi
  if [[ $mirror ]]; then export THOUGHTKEEP_DEBIAN_MIRROR=$mirror; fi
}

service() {
  if ((EUID == 0)); then systemctl "$1" thoughtkeep.service; else systemctl --user "$1" thoughtkeep.service; fi >/dev/null 2>&1
}

save_address() {
  env_set THOUGHTKEEP_BIND "$host"
  env_set THOUGHTKEEP_PORT "$port"
}

link_command() { # TARGET NAME
  mkdir -p "$bin_dir"
  rm -f "$bin_dir/$2"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$PWD/$1" >"$bin_dir/$2"
  chmod 755 "$bin_dir/$2"
  thoughtkeep=$2
  if [[ :$PATH: != *":$bin_dir:"* ]]; then
    thoughtkeep=$bin_dir/$2
    echo "To call \`$2\` by its name alone, run this, and add it to your shell's profile: export PATH=\"$bin_dir:\$PATH\""
  fi
}

install_packages() { make_venv "$python" "$1" "$upgrade" || fail "the Python packages could not be installed. The lines above say why."; }

install_client() {
  check_python ''
  install_packages requirements-client.lock
  link_command "$VENV_BIN/thoughtkeep" thoughtkeep
  env_set THOUGHTKEEP_INSTALL client
  echo "Next, make a key in your server's settings, and run: $thoughtkeep login URL"
}

save_compose_settings() {
  local secret
  save_address
  env_set COMPOSE_PROJECT_NAME "$name"
  env_set THOUGHTKEEP_ENGINE "$engine"
  for secret in THOUGHTKEEP_APP_PASSWORD THOUGHTKEEP_ADMIN_PASSWORD; do
    [[ $(env_get "$secret") ]] || env_set "$secret" "$(new_secret)"
  done
  # `docker` may be Podman too. It has no `local` logs, and knows host.docker.internal but not always host-gateway.
  if [[ $("$engine" version 2>/dev/null) == *[Pp]odman* ]]; then
    env_set THOUGHTKEEP_LOG_DRIVER journald
    env_set THOUGHTKEEP_EXTRA_HOST localhost:127.0.0.1
  fi
  if [[ $domain ]]; then
    env_set THOUGHTKEEP_DOMAIN "$domain"
    env_set COMPOSE_PROFILES https
    # Caddy is somewhere on Docker's private networks, and only it can reach the server from outside.
    env_set THOUGHTKEEP_TRUSTED_PROXIES 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  fi
  if [[ $public_url ]]; then env_set THOUGHTKEEP_PUBLIC_URL "$public_url"; fi
}

install_compose() {
  local link
  check_compose
  save_compose_settings
  if ! { python=$(find_python) && make_venv "$python" requirements-client.lock "$upgrade"; }; then
    echo "The commands that use this machine's files, such as import and connect, are not installed." \
      "For them, install Python $PYTHONS or uv, and run this again."
  fi
  if $upgrade; then "$engine" compose build --pull; fi
  if $start; then
    "$engine" compose up --detach --wait || {
      "$engine" compose logs --tail 20 >&2
      fail "Thoughtkeep did not start. The lines above say why."
    }
  fi
  env_set THOUGHTKEEP_INSTALL compose
  link_command scripts/compose-command.sh "$name"
  if ! $start; then
    echo "Start it with \`$thoughtkeep serve\`. Then \`$thoughtkeep link\` prints the link that sets it up."
  elif link=$(scripts/compose-command.sh link </dev/null 2>/dev/null); then
    printf '\nOpen this one-time link to make your account and take the first steps:\n\n  %s\n\n' "$link"
  else
    echo "Thoughtkeep is running at $(env_get THOUGHTKEEP_PUBLIC_URL "http://${host/0.0.0.0/127.0.0.1}:$port")"
  fi
}

# Only recordings need it, and they wait for it, so a failure stops nothing and no password is asked for.
install_ffmpeg() {
  if command -v ffmpeg >/dev/null; then return; fi
  if ((EUID == 0)) && command -v apt-get >/dev/null; then
    echo "Installing ffmpeg, which decodes recordings"
    apt-get -qq update || true
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends ffmpeg >/dev/null || true
  fi
  command -v ffmpeg >/dev/null || echo "Recordings are kept, but not transcribed until you install the package ffmpeg."
}

install_native() {
  local compiling
  check_native
  choose_mirror
  install_packages requirements.lock
  install_ffmpeg &
  # Compiles the server's modules on a core that the downloads leave idle.
  "$VENV_BIN/python" -c 'import thoughtkeep.cli.serve' &
  compiling=$!
  "$VENV_BIN/thoughtkeep" fetch || { wait; exit 1; }
  wait $compiling || fail "the installed packages do not run here. The lines above say why."
  wait
  if [[ $public_url ]]; then "$VENV_BIN/thoughtkeep" config set public_url "$public_url" >/dev/null; fi
  if [[ $mirror ]]; then
    env_set THOUGHTKEEP_DEBIAN_MIRROR "$mirror"
    # The server needs it too, if the cache is ever deleted.
    THOUGHTKEEP_DEBIAN_MIRROR='' "$VENV_BIN/thoughtkeep" config set debian_mirror "$mirror" >/dev/null
  fi
  save_address
  env_set THOUGHTKEEP_INSTALL native
  link_command "$VENV_BIN/thoughtkeep" thoughtkeep
  if ! $start; then
    echo "Start it with \`$thoughtkeep serve --host $host --port $port\`, which prints the link that sets it up."
  elif service is-enabled; then
    service restart || fail "the service did not start. \`$thoughtkeep doctor\` says why."
    echo "Restarted the service. \`$thoughtkeep service install\` changes its address."
  else
    echo "The server runs here until Ctrl-C. To have it run at every boot instead: $thoughtkeep service install"
    exec "$VENV_BIN/thoughtkeep" serve --host "$host" --port "$port"
  fi
}

check_options
choose_way
check_command_folder
"install_$way"
