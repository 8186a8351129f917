"""Fetching Debian's packages, from a mirror of these tests' own that signs with a key of their own."""

import hashlib
import io
import lzma
import tarfile

import httpx2
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from evals.faults.formats import KEY, signed
from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.store.embedded import debian, mirror, signature

RELEASE, INDEX = "/dists/trixie/InRelease", "/dists/trixie/main/binary-arm64/Packages.xz"
NEEDS = {"server": "perl, libone (>= 1) | libother, libtwo:any", "libone": "libtwo", "libtwo": "libone"}


def listing(index):
    return (
        f"SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} main/binary-arm64/Packages.xz".encode()
    )


@pytest.fixture
def files(monkeypatch):
    monkeypatch.setattr(signature, "RELEASE_KEY", KEY.public_key().public_bytes_raw())
    entries = (
        f"Package: {name}\nDepends: {needs}\nFilename: pool/{name}\nSize: {len(name)}\n"
        f"SHA256: {hashlib.sha256(name.encode()).hexdigest()}\n"
        for name, needs in NEEDS.items()
    )
    index = lzma.compress("\n".join(entries).encode())
    return {RELEASE: signed(listing(index)), INDEX: index} | {
        f"/pool/{each}": each.encode() for each in NEEDS
    }


def download(files):
    def answer(request):
        return httpx2.Response(200 if request.url.path in files else 404, content=files.get(request.url.path))

    with httpx2.Client(base_url="http://mirror.test", transport=httpx2.MockTransport(answer)) as client:
        found = mirror.find_packages(client, "arm64", ["server"], lambda name: name.startswith("lib"))
        return sorted(mirror.fetch(client, each) for each in found)


def test_a_package_comes_with_its_libraries(files):
    assert download(files) == [b"libone", b"libtwo", b"server"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda files: {"/pool/libtwo": b"other"}, "libtwo is not the file"),
        (lambda files: {INDEX: b"other"}, "Packages.xz is not the file"),
        (lambda files: {RELEASE: files[RELEASE].replace(b"SHA256:", b"SHA256:\n")}, "signature"),
        (lambda files: {RELEASE: signed(listing(files[INDEX]), Ed25519PrivateKey.generate())}, "signature"),
        (lambda files: {RELEASE: signed(b"Suite: stable") + listing(files[INDEX])}, "signature"),
        (lambda files: {RELEASE: files[RELEASE][:-60] + b"\n"}, "signature"),
        (lambda files: {RELEASE: b"<html>Sign in to the hotel's network"}, "signature"),
    ],
)
def test_what_debian_did_not_sign_is_refused(files, change, cause):
    with pytest.raises(CannotStart, match=f"{cause}.*THOUGHTKEEP_DEBIAN_MIRROR"):
        download(files | change(files))


def test_a_mirror_that_lacks_a_file_is_named(files):
    del files["/pool/libone"]
    with pytest.raises(CannotStart, match=r"mirror\.test: it answered 404"):
        download(files)


def test_a_package_is_unpacked_without_its_manuals(tmp_path):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:xz") as archive:
        for name in ("./usr/bin/program", "./usr/share/doc/program/README"):
            archive.addfile(tarfile.TarInfo(name))
    members = {"debian-binary": b"2.0\n", "control.tar.xz": b"odd", "data.tar.xz": data.getvalue()}
    package = b"!<arch>\n" + b"".join(
        f"{name:48}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2)
        for name, content in members.items()
    )
    debian._extract(package, tmp_path)
    assert [each.name for each in tmp_path.rglob("*") if each.is_file()] == ["program"]
