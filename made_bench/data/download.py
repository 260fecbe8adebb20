"""Downloading upstream files and checking them."""

import hashlib
import http.client
import shutil
import urllib.request
from pathlib import Path

from tqdm import tqdm

TIMEOUT_SECONDS = 10.0  # of silence, not for the whole file


class DownloadError(Exception):
    """The file did not arrive whole; the message says why."""


def matches(path: Path, checksum: str) -> bool:
    """Check against `sha256:...`, or against `git:...`, the blob id that pins a file on GitHub."""
    kind, _, expected = checksum.partition(":")
    content = path.read_bytes()
    if kind == "git":
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == expected
    return hashlib.new(kind, content).hexdigest() == expected


def download(url: str, path: Path, checksum: str | None = None) -> None:
    with path.open("wb") as file:
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                size = int(response.headers.get("Content-Length", 0)) or None
                with tqdm.wrapattr(response, "read", size, desc=path.name, disable=None) as source:
                    shutil.copyfileobj(source, file)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise DownloadError(getattr(error, "reason", error)) from None
    if checksum and not matches(path, checksum):
        raise DownloadError("it arrived incomplete or with the wrong checksum")
