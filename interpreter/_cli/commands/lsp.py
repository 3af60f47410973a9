"""`charon lsp`."""

from argparse import Namespace

from ... import __version__
from ..._base import extras


def main(options: Namespace) -> int:
    extras.require("lsp", "charon lsp", "pygls")
    from ..._ui.lsp.server import serve

    return serve(__version__)
