# shellcheck shell=bash
# Sourced from the project's root: puts the pinned packages, Chromium and Caddy on PATH, installing what is missing.

venv=$PWD/.venv-test
if ! cmp -s requirements-dev.lock "$venv/installed.lock"; then
  [ -x "$venv/bin/uv" ] || { "${PYTHON:-python3}" -m venv "$venv" && "$venv/bin/pip" install --quiet uv; }
  "$venv/bin/uv" pip install --quiet --python "$venv" --requirements requirements-dev.lock
  "$venv/bin/uv" pip install --quiet --python "$venv" --no-deps --editable .
  cp requirements-dev.lock "$venv/installed.lock"
fi
export PATH=$venv/bin:$PATH

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

if ! command -v chromium >/dev/null; then
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes chromium >/dev/null
fi

# Unpacked rather than installed, since the package would start a web server on this machine.
if ! command -v caddy >/dev/null; then
  apt-cache show caddy >/dev/null 2>&1 || as_root apt-get -qq update
  (cd "$venv" && apt-get -qq -o APT::Sandbox::User=root download caddy && dpkg-deb -x caddy_*.deb caddy)
  mv "$venv/caddy/usr/bin/caddy" "$venv/bin/" && rm -r "$venv"/caddy*
fi
