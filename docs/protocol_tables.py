"""Write protocol.schema.json, and from it the tags, names and fields in protocol.md's tables.

Run it as `python -m docs.protocol_tables`. A row's last cell, which explains it, is written by hand
and kept. A new type gets a row with that cell empty, and a type that is gone loses its row.
"""

import json
import re
from pathlib import Path

from docs.protocol_schema import layout, wire_schema

MANUAL = Path(__file__).with_name("protocol.md")
SCHEMA = Path(__file__).with_name("protocol.schema.json")
TABLE = re.compile(r"^\| (?:Tag \| )?(\w+) \| Fields .*\n.*\n((?:\|.*\n)*)", re.MULTILINE)
SHARED_BY_VIEWS = re.compile(r"Every view begins with[^.]*")


def with_tables(manual, schema):
    """Return the manual with its tables brought up to date."""
    types = schema["$defs"]
    shared = re.findall(r"`(\w+)`", SHARED_BY_VIEWS.search(manual)[0])
    wanted = rows_by_family(types, shared)
    tables = [
        (match[1], list(map(cells, match[2].splitlines()))) for match in TABLE.finditer(manual)
    ]
    for family, rows in wanted.items():
        add_missing_rows([table for name, table in tables if name == family], rows)
    remaining = iter(tables)

    def rewrite(match):
        family, table = next(remaining)
        heading = match[0].removesuffix(match[2])
        width, lines = len(cells(heading.splitlines()[0])), []
        for row in table:
            if new := wanted[family].get(name_in(row)):
                lines.append(line([*new, *row[len(new) :], ""][:width]))
        return heading + "".join(lines)

    return TABLE.sub(rewrite, manual)


def rows_by_family(types, shared_by_views):
    """Return, for each table's heading, the generated cells of its rows by their names."""
    family_of = {member: name for name in types for member in references(types[name].get("oneOf"))}
    sent_by_clients = reachable(types, "Request")
    rows = {}
    for name, kind in types.items():
        if "x-fields" not in kind:
            continue
        family = family_of.get(name, "Object")
        optional = name in sent_by_clients
        fields = [f + "?" * (optional and f not in kind["required"]) for f in kind["x-fields"]]
        if family == "View" and fields[: len(shared_by_views)] == shared_by_views:
            fields = fields[len(shared_by_views) :]
        row = [name, listed(fields)]
        if "x-tag" in kind:
            tag_name = next(iter(kind["properties"].values()))["const"]
            row = [str(kind["x-tag"]), f"`{tag_name}`", listed(fields)]
        rows.setdefault(family, {})[name_in(row)] = row
    return rows


def add_missing_rows(tables, rows):
    """Put each new row after the one with the next lower tag, or else at the very end."""
    present = {name_in(row) for table in tables for row in table}
    for row in [row for name, row in rows.items() if name not in present]:
        places = [
            (int(other[0]), table, at + 1)
            for table in tables
            for at, other in enumerate(table)
            if row[0].isdigit() and int(other[0]) < int(row[0])
        ]
        _, table, at = max(places, default=(0, tables[-1], len(tables[-1])))
        table.insert(at, row)


def references(schema):
    return re.findall(r'"#/\$defs/(\w+)"', json.dumps(schema))


def reachable(types, name):
    return {name}.union(*(reachable(types, inner) for inner in references(types[name])))


def name_in(row):
    return row[1] if row[0].isdigit() else row[0]


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def cells(text):
    return [cell.strip() for cell in text.split("|")[1:-1]]


def line(row):
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in row) + "\n"


if __name__ == "__main__":
    SCHEMA.write_text(layout(wire_schema()) + "\n", "utf-8", newline="\n")
    manual = with_tables(MANUAL.read_text("utf-8"), wire_schema())
    MANUAL.write_text(manual, "utf-8", newline="\n")
