from typing import Any

from blocksmith_bridge import call


class Logger:
    """Writes to the log of the build."""

    def _write(self, level: str, message: Any, arguments: Any) -> None:
        call.current.log.append(f"{level} {message % arguments if arguments else message}")

    def debug(self, message: Any, *arguments: Any, **keywords: Any) -> None:
        pass

    devel = debug

    def info(self, message: Any, *arguments: Any, **keywords: Any) -> None:
        self._write("INFO", message, arguments)

    def warning(self, message: Any, *arguments: Any, **keywords: Any) -> None:
        self._write("WARNING", message, arguments)

    warn = warning

    def error(self, message: Any, *arguments: Any, **keywords: Any) -> None:
        self._write("ERROR", message, arguments)

    exception = critical = error


def getLogger(name: str = "", **keywords: Any) -> Logger:
    return Logger()
