"""A certificate as the bytes of its file."""

import gzip
import json
from typing import Any

from lafayette import checker


class TooLargeError(OSError):
    """A certificate is over the limits of the checker's reader, and so is not written."""


def certificate_bytes(certificate: dict[str, Any], *, zipped: bool) -> bytes:
    """Return a certificate's file. Raises `TooLargeError` if the checker would not read it.

    Equal certificates give equal bytes, because the gzip header holds no time.
    """
    content = f"{json.dumps(certificate, separators=(',', ':'))}\n".encode()
    try:
        checker.unpacked(content)
        if zipped:
            content = gzip.compress(content, compresslevel=6, mtime=0)
            checker.unpacked(content)
    except ValueError as fault:
        raise TooLargeError(f"the checker would not read its certificate: {fault}") from None
    return content
