"""Writing the site into a folder that may hold other people's files."""

import os
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from nirhist.errors import InputError

MANIFEST = ".nirhist-site"


def write_folder(folder: str, files: Mapping[str, bytes]) -> None:
    """Replaces and removes only files that are still as it wrote them. If another is in the way, nothing is."""
    root = Path(os.path.realpath(folder))
    ours = set(_stamps_in(root / MANIFEST))
    stamps = {path: _stamp(path, content) for path, content in files.items()}
    found = {path: _stamp_of(root, path) for path in {*files, *(stamp.partition(" ")[2] for stamp in ours)}}
    if foreign := [path for path in files if found[path] not in (None, stamps[path]) and found[path] not in ours]:
        raise InputError(
            f"{os.path.join(folder, foreign[0])} is not as nirhist wrote it, so nothing was written. "
            "Move it away, or name another folder."
        )
    # Both generations are listed meanwhile, so that a run that is killed can be repeated.
    _write_manifest(root, ours.union(stamps.values()))
    for path, stamp in found.items():
        if path in files and stamp != stamps[path]:
            _replace(root / path, files[path])
        elif path not in files and stamp in ours:
            (root / path).unlink()
    _write_manifest(root, stamps.values())


def _stamp(path: str, content: bytes) -> str:
    return f"{sha256(content).hexdigest()[:32]} {path}"


def _stamp_of(root: Path, path: str) -> str | None:
    """None if the place is free. One that leads elsewhere, through a link or `..`, is never ours."""
    place = root / path
    if os.path.realpath(place) != str(place) or not place.is_relative_to(root) or place.is_dir():
        return ""
    return _stamp(path, place.read_bytes()) if place.exists() else "" if place.parent.is_file() else None


def _stamps_in(manifest: Path) -> list[str]:
    return [line for line in manifest.read_text(errors="replace").splitlines() if line] if manifest.exists() else []


def _write_manifest(root: Path, stamps: Iterable[str]) -> None:
    _replace(root / MANIFEST, "".join(f"{stamp}\n" for stamp in sorted(stamps)).encode())


def _replace(place: Path, content: bytes) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = place.with_name(f"{MANIFEST}.draft")
    draft.unlink(missing_ok=True)
    draft.write_bytes(content)
    draft.replace(place)
