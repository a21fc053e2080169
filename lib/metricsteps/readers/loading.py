"""Load a file as a grid of cells."""

import io
import os
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ..validation.errors import format_option
from . import tokenizer
from .tokenizer import Grid
from .workbooks import load_sheet

# Those of Excel and Notepad in the West and in China. With more, short files are misdetected.
DETECTED_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
DETECTED_ENCODINGS += ["gb18030", "big5hkscs", "cp1252"]
MAX_SAMPLED_LINES = 10_000
ENCODING_HINT = f"give the file's {format_option('encoding')}, or save it as UTF-8 CSV."
BINARY_FILE_MESSAGE = f"The file is neither text nor a workbook. If it is text, {ENCODING_HINT}"
# A report's notes are the same in Python and in the command, so this names both options.
ENCODING_NOTE = (
    "The text is read as {}. If names look wrong, give the file's encoding= (--encoding), or save "
    "it as UTF-8 CSV."
)

type FileSource = str | os.PathLike[str] | IO[Any]


def load_grid(
    file: FileSource,
    sheet: str | None,
    encoding: str | None,
    notes: list[str],
    *,
    is_readable: Callable[[Grid], object] = bool,
    split_on_spaces: bool = True,
) -> Grid:
    """Load `file`, and append to `notes` how it was read.

    From a workbook, load the named `sheet`, or else the only visible one that the predicate
    accepts.
    """
    content = _read_file_content(file)
    if isinstance(content, bytes) and content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return load_sheet(content, sheet, is_readable, notes)  # xlsx and ods; xls
    if sheet is not None:
        raise ValueError(
            f"The file is not a workbook, so {format_option('sheet')} does not apply, got "
            f"{sheet!r}. Leave it out."
        )
    text = content if isinstance(content, str) else _decode_text(content, encoding, notes)
    if "\0" in text:
        raise ValueError(BINARY_FILE_MESSAGE)
    return tokenizer.tokenize_text(text, split_on_spaces=split_on_spaces)


def _read_file_content(file: FileSource) -> bytes | str:
    if isinstance(file, str) and "\n" in file:
        raise ValueError(
            "file must be a path or an open file, got several lines of text. For text, use "
            "ms.read(io.StringIO(text))."
        )
    if isinstance(file, str | os.PathLike):
        if not (path := Path(file).expanduser()).exists():
            raise FileNotFoundError(f"There is no file {path.absolute()}")
        tokenizer.check_file_size(path.stat().st_size)
        with path.open("rb") as stream:
            return _read_file_content(stream)
    if not hasattr(file, "read"):
        raise TypeError(
            f"file must be a path or an open file, got {type(file).__name__}. For labels "
            "that are already in Python, use ms.explain(y_true, y_pred)."
        )
    content: bytes | str = file.read(tokenizer.MAX_FILE_BYTES + 1)
    tokenizer.check_file_size(len(content))
    return content


def _decode_text(data: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding is None:
        import chardet

        encoding = chardet.detect(
            _sample_non_ascii_cells(data), include_encodings=DETECTED_ENCODINGS
        )["encoding"]
        if encoding is None:
            raise ValueError(BINARY_FILE_MESSAGE)
        if not encoding.lower().startswith("utf"):
            notes.append(ENCODING_NOTE.format(encoding))
    try:
        return data.decode(encoding)
    except LookupError:
        raise ValueError(
            f"encoding must be a known text encoding, got {encoding!r}. Try utf-8, gbk or big5."
        ) from None
    except UnicodeDecodeError as error:
        row_number = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"Row {row_number} is not {encoding} text. Please {ENCODING_HINT}"
        ) from None


def _sample_non_ascii_cells(data: bytes) -> bytes:
    """Return the distinct non-ASCII cells of `data`. ASCII cells bias chardet towards cp1252."""
    if b"\0" in data:  # UTF-16 has no cells until it is decoded
        return data
    lines = (line for line in io.BytesIO(b"" if data.isascii() else data) if not line.isascii())
    sample = b"".join(islice(lines, MAX_SAMPLED_LINES))
    cells = dict.fromkeys(re.split(rb'[,;"\t\r\n]', sample))
    return b"\n".join(cell for cell in cells if not cell.isascii())
