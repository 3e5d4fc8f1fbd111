"""The text of a file or of standard input, plain or gzipped, within a limit on its size."""

import gzip
import io
import sys
import zlib
from pathlib import Path

from bs4.dammit import UnicodeDammit

from memorywatch.model.units import MIB, size
from memorywatch.sources.errors import InputError

# About 18 million samples of JSON.
MAX_BYTES = 512 * MIB
STDIN = Path("-")
_GZIP_MAGIC = b"\x1f\x8b"
# For a file without a byte-order mark. Any bytes are Latin-1, so what is not text fails later, as no table.
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")


def name_of(path: Path) -> str:
    return "Standard input" if path == STDIN else str(path)


def text_of(path: Path) -> str:
    name = name_of(path)
    try:
        content = _content(path)
    except EOFError:
        raise InputError(f"{name} is cut short") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}") from None
    if content.startswith(b"PK\x03\x04"):
        raise InputError(f"{name} is a zip archive or a workbook. Unpack it, or save it as CSV")
    text = UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup if content else ""
    if not text or text.isspace():
        raise InputError(f"{name} is empty")
    return text


def _content(path: Path) -> bytes:
    if path == STDIN:
        content = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        _require_small(path, path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    _require_small(path, len(content))
    if content.startswith(_GZIP_MAGIC):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        _require_small(path, len(content))
    return content


def _require_small(path: Path, length: int) -> None:
    if length > MAX_BYTES:
        raise InputError(f"{name_of(path)} holds more than {size(MAX_BYTES)}. Save fewer series, or a longer step")
