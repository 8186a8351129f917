#!/usr/bin/env bash
# Install Thoughtkeep and start it: in Docker if an engine runs here, else in a Python environment.
# It is safe to run again. Its choices are kept in .env, and a secret there is never replaced.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=scripts/env-file.sh
. scripts/env-file.sh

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
  --no-start        Install, but do not start.
USAGE
}

fail() { echo "install.sh: $*" >&2; exit 1; }

host='' port='' public_url='' domain='' lan=false upgrade=false docker=true start=true
while (($#)); do
  case $1 in
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
    --lan) lan=true ;;
    --public-url | --domain | --host | --port)
      [[ ${2:-} ]] || fail "$1 needs a value."
      name=${1#--}
      printf -v "${name//-/_}" %s "$2"
      shift ;;
    --upgrade) upgrade=true ;;
    --no-docker) docker=false ;;
    --no-start) start=false ;;
    -h | --help) usage; exit ;;
    *) usage >&2; fail "there is no option $1." ;;
  esac
  shift
done

check_options() {
  [[ $port =~ ^([1-9][0-9]{0,4})?$ && ${port:-1} -le 65535 ]] || fail "--port takes a number up to 65535."
  [[ $host =~ ^[0-9.]*$ ]] || fail "--host takes an IPv4 address, such as 127.0.0.1."
  [[ $domain =~ ^([A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+)?$ ]] || fail "--domain takes a name, such as memory.example.org."
  [[ $public_url =~ ^(https?://[A-Za-z0-9.-]+(:[0-9]+)?/?)?$ ]] ||
    fail "--public-url takes an address with no path, such as https://memory.example.org."
  [[ -z $domain || -z $public_url ]] || fail "give --domain or --public-url, not both."
}

has_docker() { docker info >/dev/null 2>&1 && docker compose version >/dev/null 2>&1; }

# The two ways keep their data apart, so changing over unasked would look like losing everything.
choose_way() {
  way=$(env_get THOUGHTKEEP_INSTALL)
  if [[ $way == compose ]]; then
    $docker || fail "this installation runs in Docker. docs/self-hosting.md says how to move it."
    has_docker || fail "this installation runs in Docker, which does not answer. Start Docker, and try again."
  elif [[ -z $way ]]; then
    if $docker && has_docker; then way=compose; else way=native; fi
  fi
  [[ $way == compose || -z $domain ]] ||
    fail "--domain needs Docker. Without it, run an HTTPS proxy of your own and give --public-url."
}

save_choices() {
  env_set THOUGHTKEEP_INSTALL "$way"
  if [[ -z $host ]] && { $lan || [[ $public_url ]]; }; then host=0.0.0.0; fi
  if [[ $domain ]]; then
    public_url=https://$domain
    host=${host:-127.0.0.1}
    env_set THOUGHTKEEP_DOMAIN "$domain"
    env_set COMPOSE_PROFILES https
    # Caddy is somewhere on Docker's private networks, and only it can reach the server from outside.
    env_set THOUGHTKEEP_TRUSTED_PROXIES 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  fi
  host=${host:-$(env_get THOUGHTKEEP_BIND 127.0.0.1)}
  port=${port:-$(env_get THOUGHTKEEP_PORT 8421)}
  env_set THOUGHTKEEP_BIND "$host"
  env_set THOUGHTKEEP_PORT "$port"
}

find_python() {
  local python
  for python in python3 python3.13 python3.12 python3.11; do
    if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

# Called from a condition too, where `set -e` does not hold.
make_venv() {
  local pip=(.venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --no-deps
    --use-pep517)
  # The mark holds the checkout's path, since a moved environment no longer runs.
  if [[ -e .venv/installed && $(<.venv/installed) == "$PWD" ]] && ! $upgrade; then return; fi
  echo "Installing Thoughtkeep into $PWD/.venv. This takes a minute or two."
  { .venv/bin/python -m pip --version >/dev/null 2>&1 || "$1" -m venv --clear .venv; } &&
    "${pip[@]}" --requirement requirements.lock &&
    "${pip[@]}" --force-reinstall . &&
    # pip would compile on one core. A library's file that does not compile is one that is never imported.
    { .venv/bin/python -m compileall -qq -j 0 .venv/lib || true; } &&
    echo "$PWD" >.venv/installed
}

# Only recordings need it, and they wait for it, so a failure stops nothing.
install_ffmpeg() {
  local root=(env)
  if command -v ffmpeg >/dev/null; then return; fi
  if ((EUID != 0)); then root=(sudo env); fi
  echo "Installing ffmpeg, which decodes recordings."
  if command -v apt-get >/dev/null; then
    "${root[@]}" apt-get -qq update || true
    "${root[@]}" DEBIAN_FRONTEND=noninteractive \
      apt-get -qq install --yes --no-install-recommends ffmpeg >/dev/null || true
  elif command -v brew >/dev/null; then
    brew install --quiet ffmpeg || true
  fi
  command -v ffmpeg >/dev/null ||
    echo "That did not work. Until you install ffmpeg, recordings are kept but not transcribed."
}

link_command() {
  local folder=$HOME/.local/bin
  if ((EUID == 0)); then folder=/usr/local/bin; fi
  folder=${THOUGHTKEEP_BIN_DIR:-$folder}
  mkdir -p "$folder"
  rm -f "$folder/thoughtkeep"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$PWD/$1" >"$folder/thoughtkeep"
  chmod 755 "$folder/thoughtkeep"
  thoughtkeep=thoughtkeep
  if [[ :$PATH: != *":$folder:"* ]]; then
    thoughtkeep=$folder/thoughtkeep
    echo "Add $folder to your PATH to call the command by its name alone."
  fi
}

say_next_step() {
  cat <<NEXT

Address:    ${public_url:-http://${host/0.0.0.0/127.0.0.1}:$port}
Next step:  $1make your account if you have none, and get the line for your MCP client:

  $thoughtkeep user add you@example.org --admin

NEXT
}

install_compose() {
  local name python
  for name in THOUGHTKEEP_APP_PASSWORD THOUGHTKEEP_ADMIN_PASSWORD; do
    [[ $(env_get "$name") ]] || env_set "$name" "$(new_secret)"
  done
  if [[ $public_url ]]; then env_set THOUGHTKEEP_PUBLIC_URL "$public_url"; fi
  public_url=$(env_get THOUGHTKEEP_PUBLIC_URL)
  if ! { python=$(find_python) && make_venv "$python"; }; then
    echo "No Python environment could be made here, so commands will run in the container and cannot read"
    echo "this machine's files. For import, export, connect and mcp, install Python 3.11 and run this again."
  fi
  link_command scripts/compose-command.sh
  if $upgrade; then docker compose build --pull; fi
  if $start; then
    docker compose up --detach --wait || {
      docker compose logs --tail 20 >&2
      fail "Thoughtkeep did not start. The lines above say why."
    }
  fi
  echo
  echo "Without the master key nothing can be read. Keep what \`$thoughtkeep master-key show\` prints elsewhere."
  say_next_step ''
}

install_native() {
  local python systemctl=(systemctl)
  python=$(find_python) ||
    fail "install Docker, or Python 3.11 or newer with venv (on Debian: apt install python3-venv)."
  make_venv "$python" || fail "the Python packages could not be installed. The lines above say why."
  install_ffmpeg
  link_command .venv/bin/thoughtkeep
  if [[ $public_url ]]; then .venv/bin/thoughtkeep config set public_url "$public_url" >/dev/null; fi
  public_url=$(.venv/bin/thoughtkeep config get public_url)
  if ((EUID != 0)); then systemctl+=(--user); fi
  if ! $start; then
    say_next_step "run \`$thoughtkeep serve --host $host --port $port\`. Then "
  elif "${systemctl[@]}" is-enabled thoughtkeep.service >/dev/null 2>&1; then
    "${systemctl[@]}" restart thoughtkeep.service
    echo "Restarted the service. \`$thoughtkeep service install\` changes its address."
  else
    say_next_step 'the server runs here until Ctrl-C. In another terminal, '
    exec .venv/bin/thoughtkeep serve --host "$host" --port "$port"
  fi
}

check_options
choose_way
save_choices
if [[ $way == compose ]]; then install_compose; else install_native; fi
