"""Writes docs/events.md and docs/schemas/ from the event types. A test keeps them current.

python ops/event_reference.py
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from crowdmt.limits import MAX_ID_CHARACTERS
from crowdmt_streams.events.base import Decision
from crowdmt_streams.events.wire import event_types
from crowdmt_streams.topology import PUBLIC_INPUTS, PUBLIC_OUTPUTS, Topic

DOCS = Path(__file__).resolve().parents[1] / "docs"
PROJECT = {"type": "string", "description": "The project's name."}
ID = {"type": "string", "minLength": 1, "maxLength": MAX_ID_CHARACTERS}
STAMP = {
    "id": {"type": "string"},
    "position": {"type": "integer", "description": "Its place in the project's journal."},
    "time": {"type": "integer", "description": "Milliseconds since 1970."},
}
INTRODUCTION = """\
# Events

`python ops/event_reference.py` writes this page and the JSON Schemas from the types.
[An example](examples/outside_client.py) produces and consumes with a plain client.

A record's value is one JSON object in UTF-8, with `project`, `type` and the type's fields.

**To write,** use any partition; the project's name as the key keeps your events in order. Give
each event an `id`, not starting with `~`: a repeat is dropped, so retries are safe. Without one,
every record counts. A record that cannot be taken goes to `rejected`, as an object with `reason`,
`topic`, `partition`, `offset` and the first 16 KiB of the `record`. Unknown fields are refused.

**To read,** set `isolation.level=read_committed`; each event then comes once. Records also carry
`id`, `position` (in the project's journal) and `time` (milliseconds since 1970), and `answers` is
the position of the input that they answer. Fields at their default are left out. Ignore types and
fields that you do not know. A pair of numbers `[position, row]` names a row of an earlier event.
"""


def schema(topic: Topic) -> dict[str, Any]:
    is_input = topic in PUBLIC_INPUTS
    types = [
        each
        for each in event_types().values()
        if getattr(each, "TOPIC", None) == topic and (each.PUBLIC or issubclass(each, Decision))
    ]
    choices, definitions = msgspec.json.schema_components(types, ref_template="#/$defs/{name}")
    for choice in choices:
        event = definitions[choice["$ref"].rpartition("/")[2]]
        event["properties"] |= {"project": PROJECT, **({"id": ID} if is_input else STAMP)}
        event["required"] += ["project", *([] if is_input else STAMP)]
        event["additionalProperties"] = not is_input
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": topic, "anyOf": list(choices), "$defs": definitions}


def type_name(field: dict[str, Any]) -> str:
    if "anyOf" in field:
        return " or ".join(map(type_name, field["anyOf"]))
    if "enum" in field:
        return " or ".join(f"`{value}`" for value in field["enum"])
    if "prefixItems" in field:
        return f"[{', '.join(map(type_name, field['prefixItems']))}]"
    if field.get("type") == "array":
        return f"list of {type_name(field['items'])}"
    return str(field.get("$ref", field.get("type", "any")).rpartition("/")[2])


def describe(name: str, definition: dict[str, Any]) -> str:
    fields = definition.get("properties")
    if not fields:
        return f"### {name}\n\n{type_name(definition)}\n"
    heading = f"`{fields['type']['enum'][0]}`" if "project" in fields else name
    rows = [
        f"| `{field}` | {type_name(value)} | {'yes' if field in definition['required'] else ''} |\n"
        for field, value in fields.items()
        if not ("project" in fields and field in ("type", "project", *STAMP))
    ]
    summary = f"{definition['description']}\n\n" if "description" in definition else ""
    return f"### {heading}\n\n{summary}| field | type | required |\n|---|---|---|\n{''.join(rows)}"


def files() -> dict[Path, str]:
    written, page = {}, [INTRODUCTION]
    for topic in (*PUBLIC_INPUTS, *PUBLIC_OUTPUTS):
        described = schema(topic)
        written[DOCS / "schemas" / f"{topic}.json"] = json.dumps(described, indent=2) + "\n"
        use = "write" if topic in PUBLIC_INPUTS else "read"
        page.append(f"## Topic `{topic}`\n\nYou {use} it. [Schema](schemas/{topic}.json).\n")
        page += [describe(name, definition) for name, definition in described["$defs"].items()]
    return written | {DOCS / "events.md": "\n".join(page)}


if __name__ == "__main__":
    for path, text in files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
