"""Make the JSON Schema of the wire from the types. `protocol_tables` writes it to its file."""

import json
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from marketday_protocol.codec import JSON, as_dict
from marketday_protocol.errors import Code
from marketday_protocol.model import Tagged
from marketday_protocol.notices import Change, Notice
from marketday_protocol.requests import Request
from marketday_protocol.structure import EXTENSIBLE, FAMILIES, LARGEST

Schema = dict[str, Any]
_SCALARS = {NoneType: "null", bool: "boolean", float: "number", str: "string"}
_FIXED: dict[Any, tuple[str, Schema]] = {
    int: ("Integer", {"type": "integer", "minimum": 1 - LARGEST, "maximum": LARGEST - 1}),
    Code: ("Code", {"type": "string", "examples": [code.value for code in Code]}),
    Change: ("Change", {"type": "array", "minItems": 2, "prefixItems": [{"type": "string"}]}),
}


def wire_schema() -> Schema:
    definitions: dict[str, Schema] = {}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": JSON,
        "description": (
            "A client sends a Request, and the server a Notice. In msgpack an object is an array: "
            "its x-tag, if it has one, and then the fields in x-fields."
        ),
        "oneOf": [_describe(family, definitions) for family in (Request, Notice)],
        "$defs": dict(sorted(definitions.items())),
    }


def _describe(kind: Any, definitions: dict[str, Schema]) -> Schema:
    """Return the schema of one type. Those that have a name go into `definitions`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return {}
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    if kind in _FIXED:
        name, schema = _FIXED[kind]
        definitions[name] = schema
    elif origin is Literal:
        return {"enum": list(arguments)}
    elif origin is tuple:
        return {"type": "array", "items": _describe(arguments[0], definitions)}
    elif origin is dict:
        return {"type": "object", "additionalProperties": _describe(arguments[1], definitions)}
    elif origin in (Union, UnionType):
        return {"anyOf": [_describe(member, definitions) for member in arguments]}
    elif kind in FAMILIES:
        name = kind.__name__
        definitions[name] = {"oneOf": [_describe(cls, definitions) for cls in FAMILIES[kind]]}
    else:
        name = kind.__name__
        definitions[name] = _object(kind, definitions)
    return {"$ref": f"#/$defs/{name}"}


def _object(cls: type, definitions: dict[str, Schema]) -> Schema:
    fields = attrs.fields(cls)
    properties = {field.name: _describe(field.type, definitions) for field in fields}
    tag = {}
    if issubclass(cls, Tagged):
        tag = {"x-tag": int(cls.tag)}
        properties = {cls.family: {"const": cls.tag.name}} | properties
    for field in fields:
        if field.default is not attrs.NOTHING:
            factory = getattr(field.default, "factory", None)
            properties[field.name]["default"] = as_dict(factory() if factory else field.default)
    return {
        "type": "object",
        **tag,
        "x-fields": [field.name for field in fields],
        "properties": properties,
        "required": [name for name, schema in properties.items() if "default" not in schema],
        "additionalProperties": issubclass(cls, EXTENSIBLE),
    }


def layout(value: Any, depth: int = 0) -> str:
    """Return JSON with a line for each field, so that a change reads well in a diff."""
    line, indent = json.dumps(value), "  " * depth
    if len(line) <= 100 or not isinstance(value, dict | list):
        return line
    if isinstance(value, dict):
        items = [f"{json.dumps(key)}: {layout(item, depth + 1)}" for key, item in value.items()]
    else:
        items = [layout(item, depth + 1) for item in value]
    body = ",\n".join(f"{indent}  {item}" for item in items)
    return f"{line[0]}\n{body}\n{indent}{line[-1]}"
