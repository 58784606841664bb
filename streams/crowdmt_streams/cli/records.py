"""Prints the records that services give: as a table, as fields, or as JSON."""

from collections.abc import Iterable, Sequence

import msgspec

from crowdmt_streams.cli.output import print_fields, print_json, print_table


def print_records(records: Iterable[msgspec.Struct], columns: Sequence[str], as_json: bool) -> None:
    if as_json:
        print_json(list(records))
    else:
        print_table([msgspec.to_builtins(record) for record in records], columns)


def print_record(record: msgspec.Struct, as_json: bool) -> None:
    """Lists inside it are left to the JSON form."""
    if as_json:
        print_json(record)
        return
    fields: dict[str, object] = {}
    for name, value in msgspec.to_builtins(record).items():
        if not isinstance(value, list):
            fields |= value if isinstance(value, dict) else {name: value}
    print_fields({name.replace("_", " "): value for name, value in fields.items()})
