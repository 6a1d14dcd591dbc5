"""Carries the attributes that parse_hook gives to `ec` to the build."""

import base64
import pickle
from typing import Any, Dict

from blocksmith_bridge import call


def pack(values: Dict[str, Any]) -> str:
    try:
        return base64.b64encode(pickle.dumps(values, 3)).decode() if values else ""
    except Exception as error:
        call.current.halt("lacking", f"Blocksmith cannot carry {', '.join(values)} to the build: {error}")


def unpack(text: str) -> Dict[str, Any]:
    return dict(pickle.loads(base64.b64decode(text))) if text else {}
