"""How a session starts and ends, where pygls leaves the protocol's rules to us."""

from lsprotocol import types as lsp
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCNotification, RPCRequest


class Lifecycle(LanguageServerProtocol):
    status = 0
    """What the process ends with."""

    def handle_message(self, message: RPCMessage) -> None:
        method = message.method if isinstance(message, RPCRequest | RPCNotification) else None
        if method == lsp.EXIT:
            self.status = 0 if self._shutdown else 1
            super().handle_message(message)
        elif self._shutdown:
            self._refuse(message, lsp.ErrorCodes.InvalidRequest, "The server is shut down.")
        elif self._workspace is None and method != lsp.INITIALIZE:
            self._refuse(message, lsp.ErrorCodes.ServerNotInitialized, "Send `initialize` first.")
        else:
            super().handle_message(message)

    def _refuse(self, message: RPCMessage, code: int, reason: str) -> None:
        """A request is answered, and anything else is dropped."""
        if isinstance(message, RPCRequest):
            self._send_response(message.id, error=lsp.ResponseError(code, reason))
