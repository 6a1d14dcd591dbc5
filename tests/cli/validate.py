"""usage: validate.py SCHEMA FILE.toml...    Prints a line for each file: ok, or the first fault."""

import json
import sys
from pathlib import Path

import jsonschema
import tomllib

schema = json.loads(Path(sys.argv[1]).read_text())
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
for name in sys.argv[2:]:
    fault = next(validator.iter_errors(tomllib.loads(Path(name).read_text())), None)
    print(f"{name}: at /{'/'.join(map(str, fault.absolute_path))}: {fault.message[:200]}" if fault else "ok")
