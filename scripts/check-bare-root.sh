#!/usr/bin/env bash
# Install and start the private PostgreSQL as an ordinary user, in a root with no dpkg, apt or PostgreSQL's libraries.
# It needs root to make that root, Thoughtkeep's Python environment first on the PATH, and a Debian mirror.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if [[ ${1:-} != --inside ]]; then
  root=$(mktemp -d)
  trap 'rm -rf --one-file-system "$root"' EXIT
  # The mounts end with this namespace, before the folder is removed.
  unshare --mount scripts/check-bare-root.sh --inside "$root"
  exit
fi

root=$2
ask() { PYTHONPATH=app python -c "$1"; }
mirror=${THOUGHTKEEP_DEBIAN_MIRROR:-$(ask 'from thoughtkeep.core.store.embedded.mirror import own_mirror; print(own_mirror())')}
python=$(ask 'import os, sys; print(os.path.realpath(sys.executable))')
venv=$(ask 'import sys; print(sys.prefix)')
packages=$(ask 'import sysconfig; print(sysconfig.get_path("purelib"))')
library=$(ask 'import os; print(os.path.dirname(os.__file__))')

umask 022
mount -t tmpfs -o mode=755 bare "$root"
programs=(/bin/sh /usr/bin/{mkdir,setpriv,sync} "$python")
mapfile -t libraries < <(ldd "${programs[@]}" "$library"/lib-dynload/*.so "$(command -v patchelf)" 2>/dev/null | grep -Eo '/\S+ \(' | tr -d ' (' | sort -u)
cp --parents --dereference "${programs[@]}" "${libraries[@]}" /etc/{hosts,resolv.conf} "$root"
# What Python's wheels may expect of any Linux.
cp --parents --dereference /lib/*-linux-gnu/lib{dl.so.2,pthread.so.0,rt.so.1,gcc_s.so.1,stdc++.so.6} "$root"
chmod -R a+rX "$root"
for folder in "$library" "$venv" "$PWD/app" /usr/share/zoneinfo /etc/ssl/certs; do
  mount --mkdir --bind -o ro "$folder" "$root$folder"
done
mount --mkdir -t proc proc "$root/proc"
mount --mkdir --rbind /dev "$root/dev"
install -d -m 1777 "$root/tmp"
install -d -o 1000 -g 1000 "$root/home/me"
echo 'me:x:1000:1000::/home/me:/bin/sh' >"$root/etc/passwd"

env -i HOME=/home/me PATH="$venv/bin:/usr/sbin:/usr/bin" PYTHONPATH="$PWD/app:$packages" THOUGHTKEEP_DEBIAN_MIRROR="$mirror" \
  chroot --userspec=1000:1000 "$root" "$python" - <<'PYTHON'
import os, shutil, subprocess
from pathlib import Path

from thoughtkeep.core.store.embedded.binaries import postgres_binaries
from thoughtkeep.core.store.embedded.cluster import private_postgres

assert os.geteuid() != 0 and not any(map(shutil.which, ("dpkg", "dpkg-deb", "apt", "apt-get")))
with private_postgres(Path.home() / "data", Path.home() / "cache") as postgres:
    psql = postgres_binaries(Path.home() / "cache") / "psql"
    question = "SELECT extname, extversion, '[3,4]'::vector <-> '[0,0]' AS five FROM pg_extension"
    subprocess.run([psql, postgres.admin_url, "--command", question], check=True)
PYTHON
echo 'ok: it installed and ran as an ordinary user, with no dpkg or apt'
