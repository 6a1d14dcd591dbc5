"""The line to Blocksmith: lines of JSON on descriptor 3. src/bridge/messages.hpp has the messages."""

import json
import os
from typing import Any, Dict, Optional

Message = Dict[str, Any]

os.set_inheritable(3, False)
_incoming = os.fdopen(3, "rb")
_outgoing = os.fdopen(os.dup(3), "wb")


class Refused(Exception):
    """Blocksmith has no answer to a query."""


def send(message: Message) -> None:
    text = json.dumps(message, ensure_ascii=False, allow_nan=False)
    _outgoing.write(text.encode("utf-8", "surrogateescape") + b"\n")
    _outgoing.flush()


def receive() -> Optional[Message]:
    line = _incoming.readline()
    return json.loads(line.decode("utf-8", "surrogateescape")) if line else None


def ask(query: str, **fields: Any) -> Any:
    send(dict(fields, ask=query))
    answer = receive()
    if answer is None:
        os._exit(1)
    if "error" in answer:
        raise Refused(answer["error"])
    return answer["value"]
