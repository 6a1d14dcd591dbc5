import os
from typing import Any, Dict, Iterable


def setvar(key: str, value: str, **keywords: Any) -> None:
    os.environ[key] = value


def unset_env_vars(keys: Iterable[str], **keywords: Any) -> Dict[str, str]:
    return {key: os.environ.pop(key) for key in keys if key in os.environ}


def restore_env_vars(env_keys: Dict[str, str]) -> None:
    os.environ.update({key: value for key, value in env_keys.items() if value is not None})
