"""`make image`: dist/image.tar from the Dockerfile, with Docker, Podman or buildah.

BUILDER names the program and BASE the base image. Where the usual base cannot be pulled, or with BASE=debootstrap,
a base is made from Debian's packages.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from dev.tools import ROOT

IMAGE = "localhost/memorywatch:dev"
ARCHIVE = ROOT / "dist/image.tar"
_BUILDERS = ("docker", "podman", "buildah")
_USUAL_BASE, _OWN_BASE = "docker.io/library/python:3.11-slim", "localhost/memorywatch-base:bookworm"
_PULL_SECONDS = 600
_NOT_NEEDED = ("var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale", "usr/share/man", "dev")


def _run(*command: str) -> str:
    print(f"$ {shlex.join(command)}", flush=True)
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout.strip()


def _works(*command: str, seconds: float = 30) -> bool:
    try:
        return subprocess.run(command, capture_output=True, timeout=seconds).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def _builder() -> str:
    wanted = os.environ.get("BUILDER")
    if wanted and wanted not in _BUILDERS:
        sys.exit(f"BUILDER must be one of {', '.join(_BUILDERS)}")
    # Docker's client is often there without its engine.
    for name in [wanted] if wanted else _BUILDERS:
        if name == "buildah":
            # With these it needs no container runtime and no overlay mounts, so it works inside a container too.
            os.environ.setdefault("BUILDAH_ISOLATION", "chroot")
            os.environ.setdefault("STORAGE_DRIVER", "vfs")
        if _works(name, "info"):
            return name
    sys.exit(f"`{wanted} info` fails" if wanted else "Building the image takes a working Docker, Podman or buildah")


def _base(builder: str) -> str:
    wanted = os.environ.get("BASE")
    if wanted and wanted != "debootstrap":
        return wanted
    if not wanted:
        print(f"Pulling {_USUAL_BASE}", flush=True)
        if _has(builder, _USUAL_BASE) or _works(builder, "pull", _USUAL_BASE, seconds=_PULL_SECONDS):
            return _USUAL_BASE
        print("It cannot be pulled, so the base is made from Debian's packages", flush=True)
    if not _has(builder, _OWN_BASE):
        _make_base(builder)
    return _OWN_BASE


def _has(builder: str, image: str) -> bool:
    return _works(builder, "inspect", "--type=image", image)


def _make_base(builder: str) -> None:
    if os.geteuid() or not shutil.which("debootstrap"):
        sys.exit("Making a base takes root and debootstrap. Or name an image that has Python 3.11: make image BASE=...")
    # /tmp is often mounted nodev or noexec, which debootstrap refuses.
    with tempfile.TemporaryDirectory(dir=ARCHIVE.parent) as folder:
        root, archive = f"{folder}/root", f"{folder}/root.tar"
        mirror = filter(None, [os.environ.get("DEBIAN_MIRROR")])
        _run("debootstrap", "--variant=minbase", "--include=python3-venv,ca-certificates", "bookworm", root, *mirror)
        _run("tar", "-C", root, "-cf", archive, *(f"--exclude=./{path}/*" for path in _NOT_NEEDED), ".")
        if builder != "buildah":
            _run(builder, "import", archive, _OWN_BASE)
            return
        container = _run(builder, "from", "scratch")
        _run(builder, "add", "--quiet", container, archive, "/")
        _run(builder, "commit", "--quiet", "--rm", container, _OWN_BASE)


def _index_flags() -> list[str]:
    """What pip needs on this machine to reach its index, it needs in the build too."""
    flags = ["--build-arg=PIP_INDEX_URL"] if os.environ.get("PIP_INDEX_URL") else []
    if certificates := os.environ.get("PIP_CERT"):
        flags.append(f"--secret=id=ca,src={certificates}")
    return flags


def _save(builder: str, path: Path) -> None:
    path.unlink(missing_ok=True)
    if builder == "buildah":
        _run(builder, "push", "--quiet", IMAGE, f"docker-archive:{path}:{IMAGE}")
    else:
        _run(builder, "save", f"--output={path}", IMAGE)


def main() -> None:
    ARCHIVE.parent.mkdir(exist_ok=True)
    builder, unfinished = _builder(), ARCHIVE.with_suffix(".part")
    try:
        _run(builder, "build", f"--build-arg=BASE={_base(builder)}", *_index_flags(), f"--tag={IMAGE}", ".")
        _save(builder, unfinished)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stdout[-3000:]}\n{error.cmd[0]} failed with exit code {error.returncode}")
    unfinished.replace(ARCHIVE)
    print(f"{ARCHIVE.relative_to(ROOT)} holds {IMAGE}")


if __name__ == "__main__":
    main()
