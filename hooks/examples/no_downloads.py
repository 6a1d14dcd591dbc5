"""A script hook: it keeps CMake from downloading, and warns about other commands that would.

A step comes as JSON on standard input; edits and findings go as JSON to standard output.
"""

import json
import re
import sys
from typing import Any, Dict, List

Table = Dict[str, Any]

OFFLINE = "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"


def reply_to(step: Table) -> Table:
    edits: List[Table] = []
    findings: List[Table] = []
    configures_with_cmake = step["step"] == "configure" and "CMakeMake" in step["unit"]["easyblocks"]
    for action in step["actions"]:
        command = action.get("command", "")
        offline = re.sub(r"(?<!\S)cmake(?=\s)", "cmake " + OFFLINE, command, count=1)
        if configures_with_cmake and offline != command:
            edits.append({"change": action["id"], "set": {"command": offline}})
        download = re.search(r"(?<!\S)(curl|wget|git clone)\s", command)
        if download:
            message = "the step {} runs {}; list the file in sources".format(step["step"], download.group(1))
            findings.append({"severity": "warning", "message": message})
    return {"edits": edits, "findings": findings}


if __name__ == "__main__":
    json.dump(reply_to(json.load(sys.stdin)), sys.stdout)
