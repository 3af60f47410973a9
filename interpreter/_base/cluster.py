"""Runs tasks on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from . import extras
from .diagnostics import UsageError


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    @property
    def threads(self) -> int:
        return sum(self._client.nthreads().values())

    def submit(self, task: Callable[[], object]) -> Any:
        """Gives a future. Dask runs a lost task again elsewhere."""

        def run(pickled: bytes) -> bytes:
            """A local function travels whole, and the rest as bytes, so the scheduler needs no charon."""
            return pickle.dumps(pickle.loads(pickled)())

        return _Future(self._client.submit(run, pickle.dumps(task), pure=False))


class _Future:
    def __init__(self, future: Any) -> None:
        self._future = future

    def result(self) -> Any:
        return pickle.loads(self._future.result())


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    extras.require("cluster", "--cluster", "distributed")
    import distributed

    library: Any = distributed
    try:
        client = library.Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=30)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"No Dask scheduler with a worker answers at {address}: {error}") from None
    with client:
        try:
            yield Cluster(client)
        except (ImportError, AttributeError, pickle.UnpicklingError) as error:
            raise UsageError(
                f"A worker of the cluster at {address} cannot play: {error}. "
                "Install the same version of charon on every worker."
            ) from None
        except (library.KilledWorker, CancelledError, OSError, RuntimeError) as error:
            raise UsageError(f"The cluster at {address} failed: {error}") from None
