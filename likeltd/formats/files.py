"""Reading and writing whole files."""

import gc
import gzip
import hashlib
import os
import secrets
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import TypeAlias

import charset_normalizer

from likeltd import limits
from likeltd.errors import InputError
from likeltd.profiles.origin import Source

PathLike: TypeAlias = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of preference: nearly any bytes pass for the last."""


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read the file: {getattr(error, 'strerror', None) or error}.") from error


def read_bytes(path: PathLike) -> tuple[bytes, Source]:
    """A file's content, unpacked if its name ends in .gz, and the record of where it came from."""
    if not isinstance(path, str | os.PathLike):
        raise InputError("expected the name of one file.")
    with reading(), Path(path).open("rb") as stream:
        limits.check(os.fstat(stream.fileno()).st_size, limits.FILE_BYTES, "bytes in the file")
        data = stream.read(limits.FILE_BYTES + 1)
        source = Source(os.fspath(path), hashlib.sha256(data).hexdigest())
        if Path(path).suffix.lower() == ".gz":
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(limits.FILE_BYTES + 1)
    limits.check(len(data), limits.FILE_BYTES, "bytes in the file")
    return data, source


def file_digest(path: PathLike) -> str:
    """A file's SHA-256, or nothing if it is not an ordinary file that can be read."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return ""


def open_text(data: bytes) -> TextIOWrapper:
    """These bytes as text, with any kind of line end."""
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not matches:
        raise InputError("this is not a text file. Save it as CSV in UTF-8.")
    encoding = min((match.encoding for match in matches), key=_ENCODINGS.index)
    return TextIOWrapper(BytesIO(data), encoding.replace("utf_8", "utf_8_sig"), errors="replace")


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is one of the inputs."""
    target = Path(path)
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    if target.exists() and any(Path(given).exists() and target.samefile(given) for given in inputs):
        raise InputError(f"Cannot write {path}: it is one of the inputs. Choose another name.")


def check_empty(folder: Path, advice: str = "") -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} holds other files. Name a new or empty folder{advice}.")


def write_bytes(path: PathLike, data: bytes, inputs: Iterable[PathLike] = (), make_folder: bool = False) -> None:
    """Write a file whole or not at all."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        check_output(path, inputs)
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_text(path: PathLike, text: str, inputs: Iterable[PathLike] = ()) -> None:
    write_bytes(path, text.encode(), inputs)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading makes no cycles, and the collector's passes over millions of rows grow faster than the file."""
    if running := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
