"""The cache on disk: one file for each key, which starts with a checksum of the key and the data.

A file appears by renaming, so readers see all of it or none. Whatever goes wrong is a miss. A file's time of
modification is that of its last use.
"""

from __future__ import annotations

import os
import re
import sys
from _blake2 import blake2b  # as in hashlib, whose import loads OpenSSL
from contextlib import suppress

from hussar.errors import CompileError

DEFAULT_MEGABYTES = 128
_SWEEPS = 16  # for each time that a process writes as much as the limit
_BLOCK = 4096  # what a file takes at least
_CHECKSUM = 16
_OURS = r"[0-9a-f]{40}(\.[0-9a-f]+\.tmp)?"


def digest(value: object) -> str:
    return blake2b(repr(value).encode(), digest_size=20).hexdigest()


def _checksum(key: str, data: bytes) -> bytes:
    return blake2b(data, digest_size=_CHECKSUM, key=key.encode()).digest()


def _user_cache() -> str:
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Caches")
    chosen = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME", "")
    return chosen if os.path.isabs(chosen) else os.path.expanduser("~/.cache")


class Folder:
    _unswept: dict[str, int] = {}  # noqa: RUF012 - the bytes that this process has written, by path

    def __init__(self) -> None:
        self.path = os.path.join(os.environ.get("HUSSAR_CACHE_DIR") or os.path.join(_user_cache(), "hussar"), "code")
        size = os.environ.get("HUSSAR_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", size):
            problem = f"HUSSAR_CACHE_MB must be a number of megabytes, not {size!r}"
            raise CompileError(problem) from ValueError(size)  # with a cause, it is no reason to run in CPython
        self.limit = int(float(size) * 2**20)

    def is_private(self) -> bool:
        """Return whether only this user can write to the folder. That matters because its files are run."""
        return _is_private(os.stat(self.path))

    def get(self, key: str) -> bytes | None:
        path = os.path.join(self.path, key)
        try:
            if not self.is_private():
                return None
            with open(path, "rb", buffering=0) as file:
                whole = file.read() if _is_private(os.fstat(file.fileno())) else b""
        except OSError:
            return None
        if whole[:_CHECKSUM] != _checksum(key, data := whole[_CHECKSUM:]):
            return None
        with suppress(OSError):
            os.utime(path)
        return data

    def put(self, key: str, data: bytes) -> None:
        size, margin = _on_disk(_CHECKSUM + len(data)), self.limit // _SWEEPS
        temporary = os.path.join(self.path, f"{key}.{os.urandom(8).hex()}.tmp")
        try:
            os.makedirs(self.path, 0o700, exist_ok=True)
            if size > self.limit // 2 or not self.is_private():
                return
            written = self._unswept[self.path] = self._unswept.get(self.path, margin) + size
            if written > margin:
                self.shrink(self.limit - margin - size)
                self._unswept[self.path] = 0
            with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(_checksum(key, data) + data)
            os.replace(temporary, os.path.join(self.path, key))
        except OSError:
            with suppress(OSError):
                os.remove(temporary)

    def files(self) -> list[tuple[int, int, str]]:
        """List each file's time of last use, size and path. Files that a killed writer has left count too."""
        found, is_ours = [], re.compile(_OURS).fullmatch
        with suppress(FileNotFoundError), os.scandir(self.path) as listing:
            for each in listing:
                with suppress(FileNotFoundError):
                    if is_ours(each.name):
                        found.append((each.stat().st_mtime_ns, _on_disk(each.stat().st_size), each.path))
        return found

    def shrink(self, room: int) -> None:
        for _, size, path in sorted(self.files(), reverse=True):
            room -= size
            if room < 0:
                with suppress(FileNotFoundError):
                    os.remove(path)


def _on_disk(size: int) -> int:
    return (size // _BLOCK + 1) * _BLOCK


def _is_private(status: os.stat_result) -> bool:
    return sys.platform == "win32" or (status.st_uid == os.geteuid() and not status.st_mode & 0o022)
