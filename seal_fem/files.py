"""Writing output so that nothing of the user's is lost, even to a crash half-way."""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seal_fem.errors import InputError

MANIFEST = ".seal_fem-files"
_DRAFT_INSIDE = ".seal_fem-draft-"


def cache_folder() -> Path:
    """Return where reusable work is kept: `$SEAL_FEM_CACHE`, or else the user's cache."""
    import platformdirs  # Most commands write files, and few need the cache.

    return Path(os.environ.get("SEAL_FEM_CACHE") or platformdirs.user_cache_path("seal_fem"))


def _beside(path: Path, purpose: str) -> Path:
    return path.with_name(f".{path.name}.{purpose}-{uuid.uuid4().hex[:8]}")


def write_file(path: str | Path, content: str | bytes, *, overwrite: bool = False) -> None:
    """Write a whole file or nothing; refuse to replace one that differs, unless told to."""
    path = Path(path)
    data = content.encode() if isinstance(content, str) else content
    if path.is_dir() or (not overwrite and path.exists() and path.read_bytes() != data):
        raise InputError(f"{path}: already exists; choose another name, or remove it")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _beside(path, "draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_foreign(folder: str | Path) -> None:
    """Raise `InputError` unless `folder` is absent, empty, or one that `output_folder` wrote."""
    folder = Path(folder)
    occupied = folder.exists() and (
        not folder.is_dir()
        or any(not path.name.startswith(_DRAFT_INSIDE) for path in folder.iterdir())
    )
    if occupied and not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: exists and is not seal_fem's output; choose another name")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{folder}: cannot be written; choose another place with --out")


@contextmanager
def output_folder(folder: str | Path) -> Iterator[Path]:
    """Yield a draft folder that takes the place of `folder` once it is complete.

    Earlier output there is replaced; files that the user has added to it are kept.
    """
    folder = Path(folder).resolve()
    refuse_foreign(folder)
    # A container's volume cannot be renamed, and a shell would be left in a folder that is gone.
    pinned = folder.is_dir() and (
        folder.is_mount()
        or Path.cwd().is_relative_to(folder)
        or not os.access(folder.parent, os.W_OK)
    )
    inside = folder / f"{_DRAFT_INSIDE}{uuid.uuid4().hex[:8]}"
    draft = inside if pinned else _beside(folder, "draft")
    draft.mkdir(parents=True)
    try:
        yield draft
        written, earlier = _file_names(draft), _listed(folder)
        (draft / MANIFEST).write_text("\n".join(sorted(written)), encoding="utf-8")
        theirs = _file_names(folder) - earlier
        if clashes := sorted(name for name in theirs if (draft / name).exists()):
            raise InputError(f"{folder / clashes[0]}: would be overwritten; move it away")
        if pinned or not _swapped(draft, folder, theirs):
            _move_in(draft, folder, written, earlier)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def result_folder(folder: str | Path, summary: Mapping[str, Any]) -> Iterator[Path]:
    """As `output_folder`, with a draft that already holds summary.json."""
    with output_folder(folder) as draft:
        (draft / "summary.json").write_text(json.dumps(summary, indent=2), "utf-8")
        yield draft


def _swapped(draft: Path, folder: Path, theirs: set[str]) -> bool:
    """Put the draft in the folder's place, with the user's files; return whether that is done."""
    for name in theirs:
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, draft / name, follow_symlinks=False)
    for root, folders, names in folder.walk():
        if not (folders or names):
            (draft / root.relative_to(folder)).mkdir(parents=True, exist_ok=True)
    retired = _beside(folder, "old")
    if folder.exists():
        try:
            folder.rename(retired)
        except OSError as error:
            if error.errno != errno.EBUSY:  # a folder of this file system that is bound elsewhere
                raise
            return False
    try:
        draft.rename(folder)
    except BaseException:
        if retired.exists():
            retired.rename(folder)
        raise
    shutil.rmtree(retired, ignore_errors=True)
    return True


def _move_in(draft: Path, folder: Path, written: set[str], earlier: set[str]) -> None:
    """Replace file by file. Summaries go first and come last, so a half never reads as a whole."""

    def lateness(name: str) -> tuple[bool, int]:
        return name.endswith("summary.json"), -len(name)

    stale = earlier & _file_names(folder) - {MANIFEST}
    write_file(folder / MANIFEST, "\n".join(sorted(written | stale)), overwrite=True)
    for name in sorted(stale, key=lateness, reverse=True):
        (folder / name).unlink()
    for name in [*sorted(written, key=lateness), MANIFEST]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)


def adopt(folder: Path, path: Path) -> None:
    """Count a file in an output folder as output, so that it never outlives what it describes."""
    folder, path = folder.resolve(), path.resolve()
    if path.is_relative_to(folder) and (folder / MANIFEST).is_file():
        names = _listed(folder) - {MANIFEST} | {path.relative_to(folder).as_posix()}
        write_file(folder / MANIFEST, "\n".join(sorted(names)), overwrite=True)


def _listed(folder: Path) -> set[str]:
    """Return the files that are output, with those of any output folders that it lists."""
    if not (folder / MANIFEST).is_file():
        return set()
    names = {MANIFEST, *(folder / MANIFEST).read_text(encoding="utf-8").splitlines()}
    inner = [name.removesuffix(MANIFEST) for name in names if name.endswith(f"/{MANIFEST}")]
    return names | {prefix + name for prefix in inner for name in _listed(folder / prefix)}


def _file_names(folder: Path) -> set[str]:
    found = (root / name for root, _, names in folder.walk() for name in names)
    relative = (path.relative_to(folder).as_posix() for path in found)
    return {name for name in relative if not name.startswith(_DRAFT_INSIDE)}
