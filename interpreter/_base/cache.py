"""Results that are costly to make again, kept in the user's cache folder under a hash of all that they depend on."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 256 << 20
"""The usual size of a cache. Beyond that, the entries that were used longest ago are deleted."""
_CHECKSUM_BYTES = 32


def cache_folder(name: str) -> Path:
    import platformdirs  # most commands keep nothing

    return platformdirs.user_cache_path("charon", appauthor=False) / name


def cache_key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()


class Cache:
    """An entry that is missing, damaged or cannot be written only costs the time to make it again."""

    def __init__(self, name: str, most_bytes: int | None = None) -> None:
        self.folder = cache_folder(name)
        self._most_bytes = most_bytes or MOST_BYTES
        self._size: int | None = None

    def get(self, key: str) -> bytes | None:
        path = self.folder / key
        try:
            entry = path.read_bytes()
        except OSError:
            return None
        checksum = entry[:_CHECKSUM_BYTES]
        content = entry[_CHECKSUM_BYTES:]
        if checksum != _checksum(key, content):
            return None
        with suppress(OSError):
            os.utime(path)
        return content

    def put(self, key: str, content: bytes) -> None:
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as temporary:
                temporary.write(_checksum(key, content) + content)
            os.replace(temporary.name, self.folder / key)
            if self._size is not None:
                self._size += _CHECKSUM_BYTES + len(content)
            if self._size is None or self._size > self._most_bytes:
                self._size = self._evict()

    def _evict(self) -> int:
        """Gives the size of what is left."""
        entries = []
        for entry in os.scandir(self.folder):
            with suppress(OSError):  # another process may be evicting too
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        total = sum(size for _, size, _ in entries)
        if total > self._most_bytes:
            for _, size, path in sorted(entries):
                if total <= self._most_bytes * 3 // 4:
                    break
                Path(path).unlink(missing_ok=True)
                total -= size
        return total


def _checksum(key: str, content: bytes) -> bytes:
    """It covers the key, so that a whole entry under the wrong name is refused too."""
    return hashlib.sha256(key.encode() + content).digest()
