# shellcheck shell=bash
# Sourced from the project's root: puts the pinned packages, Chromium, Firefox, ffmpeg, Caddy and PgBouncer on PATH, installing what is missing.

venv=$PWD/.venv-test
if ! cmp -s requirements-dev.lock "$venv/installed.lock"; then
  [ -x "$venv/bin/uv" ] || { "${PYTHON:-python3}" -m venv "$venv" && "$venv/bin/pip" install --quiet uv; }
  "$venv/bin/uv" pip install --quiet --python "$venv" --compile-bytecode --requirements requirements-dev.lock
  "$venv/bin/uv" pip install --quiet --python "$venv" --no-deps --editable .
  cp requirements-dev.lock "$venv/installed.lock"
fi
export PATH=$venv/bin:$PATH
# Tests start many processes, and each would compile every module again.
unset PYTHONDONTWRITEBYTECODE

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes "$@" >/dev/null
}

# A server's package is unpacked rather than installed, which would start it on this machine.
unpack() {
  apt-cache show "$1" >/dev/null 2>&1 || as_root apt-get -qq update
  (cd "$venv" && apt-get -qq -o APT::Sandbox::User=root download "$1" && dpkg-deb -x "$1"_*.deb "$1")
  mv "$venv/$1"/usr/*bin/"$1" "$venv/bin/" && rm -r "${venv:?}/$1"*
}

command -v chromium >/dev/null || apt_install chromium
command -v ffmpeg >/dev/null || apt_install --no-install-recommends ffmpeg
# The tests of the readers speak and draw their own files.
command -v espeak-ng >/dev/null || apt_install --no-install-recommends espeak-ng
[ -d /usr/share/fonts/truetype/dejavu ] || apt_install fonts-dejavu-core
command -v firefox-esr >/dev/null || apt_install --no-install-recommends firefox-esr
command -v caddy >/dev/null || unpack caddy
command -v pgbouncer >/dev/null || { apt_install libevent-2.1-7 libc-ares2 && unpack pgbouncer; }
