"""gzip around a file of any format."""

import gzip
import io
import zlib

from receipt_checker.errors import BadData, OverLimit

_PART = 64 * 1024


def unpack(data: bytes, limit: int) -> bytes:
    """The size that the file states is not believed: unpacking stops at the limit."""
    if not data.startswith(b"\x1f\x8b"):
        raise BadData("its name ends in .gz, but it is not gzip: compress it")
    parts, size = [], 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while part := stream.read(_PART):
                size += len(part)
                if size > limit:
                    raise OverLimit(f"it unpacks to more than the limit of {limit:,} bytes")
                parts.append(part)
    except (OSError, EOFError, zlib.error) as error:
        raise BadData(f"its gzip is damaged or cut short ({error}): compress it again") from error
    return b"".join(parts)


def pack(data: bytes) -> bytes:
    return gzip.compress(data, compresslevel=1, mtime=0)
