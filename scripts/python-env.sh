# shellcheck shell=bash
# The Python environment in .venv of the current folder, which uv fills.

# The versions for which every pinned package has a wheel.
# shellcheck disable=SC2034
PYTHONS='3.11 to 3.14'
VENV_BIN=.venv/bin
if [[ $OSTYPE == msys* || $OSTYPE == cygwin* ]]; then VENV_BIN=.venv/Scripts; fi

# Prints a command, or else a version for uv to fetch.
find_python() {
  local python fits='import sys; assert (3, 11) <= sys.version_info[:2] <= (3, 14) and sys.maxsize > 2**32'
  command -v uv >/dev/null || fits+='; from importlib.util import find_spec as has; assert has("pip") or has("ensurepip")'
  for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
    if "$python" -c "$fits" 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  command -v uv >/dev/null && echo 3.13
}

# find_uv PYTHON: the machine's, or else one of our own in .venv-uv.
find_uv() {
  local pip=(--quiet --disable-pip-version-check uv)
  command -v uv && return
  if ! own_uv >/dev/null; then
    rm -rf .venv-uv
    if "$1" -m pip --version >/dev/null 2>&1; then
      PIP_ROOT_USER_ACTION=ignore "$1" -m pip install --no-user --target .venv-uv "${pip[@]}"
    else
      "$1" -m venv .venv-uv && ".venv-uv/${VENV_BIN#*/}/python" -m pip install "${pip[@]}"
    fi >&2 || { rm -rf .venv-uv; return 1; }
  fi
  own_uv
}

own_uv() { command -v .venv-uv/bin/uv || command -v .venv-uv/Scripts/uv; }

# make_venv PYTHON LOCK UPGRADE. It is called from conditions, where `set -e` does not hold.
make_venv() (
  # A moved environment no longer runs, so the mark holds the checkout's path.
  wanted="$PWD $(cksum <"$2")" mark=$(cat .venv/installed 2>/dev/null)
  if [[ $mark == "$wanted" ]] && ! $3; then return; fi
  echo "Installing the Python packages into $PWD/.venv"
  uv=$(find_uv "$1") || return
  # uv reads neither pip's index nor the system's certificates unless it is told to.
  export UV_SYSTEM_CERTS=${UV_SYSTEM_CERTS:-1}
  index=${PIP_INDEX_URL:-$("$1" -m pip config get global.index-url 2>/dev/null)}
  if [[ $index && -z ${UV_DEFAULT_INDEX:-} ]]; then export UV_DEFAULT_INDEX=$index; fi
  keep=false
  if [[ $mark == "$PWD" || $mark == "$PWD "* ]] && "$VENV_BIN/python" -c '' 2>/dev/null; then keep=true; fi
  # By its path, since uv would look a name up past a shim such as pyenv's.
  base=$("$1" -c 'import sys; print(sys.executable)' 2>/dev/null) || base=$1
  if { $keep || { rm -rf .venv && "$uv" venv --quiet --no-project --python "$base" .venv; }; } &&
    "$uv" pip install --python .venv --no-deps --reinstall-package thoughtkeep --requirements "$2" . 2> >(brief); then
    echo "$wanted" >.venv/installed
  else
    $keep || rm -rf .venv
    return 1
  fi
)

# uv ends with a line for each package, which would push all else off the screen.
brief() { grep --line-buffered -v '^ [-+~] ' >&2 || true; }
