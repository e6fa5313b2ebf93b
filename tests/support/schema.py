"""The JSON Schema of the wire, as it is committed."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "protocol.schema.json").read_bytes())


@cache
def validator(family):
    return Draft202012Validator({"$ref": f"#/$defs/{family.__name__}", "$defs": SCHEMA["$defs"]})
