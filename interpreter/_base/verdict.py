"""Remembers that a costly, deterministic check found no mistake, so that it is not run again on the same inputs."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from .. import grammar
from .cache import Cache, cache_key

_PASSED = b"passed"
_MOST_BYTES = 40_000
"""Room for about a thousand verdicts."""


class CachedVerdict:
    """`inputs` are all that the check depends on, besides charon itself. A failure is never cached."""

    def __init__(self, *inputs: str) -> None:
        self._cache = Cache("verdicts", _MOST_BYTES)
        self._key = cache_key(_code_digest(), sys.version, *inputs)

    @property
    def has_passed(self) -> bool:
        return self._cache.get(self._key) == _PASSED

    def record_pass(self) -> None:
        self._cache.put(self._key, _PASSED)


@cache
def _code_digest() -> str:
    """Of charon's own source, since its version number stays the same from one commit to the next."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *Path(grammar.__file__).parent.glob("*.lark")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()
