"""A project's settings, which are events like everything else."""

import re
from typing import Any, TypeVar

import msgspec

from crowdmt.errors import InputError
from crowdmt_streams.events.base import Settings
from crowdmt_streams.events.wire import event_types
from crowdmt_streams.runtime.project import Project

Group = TypeVar("Group", bound=Settings)

CAUSES = {
    r"Invalid decimal string": "give a number with a point and no currency sign, as in 0.01",
    r"Expected `(?:int|float)[^`]*` ([<>]=? .*)": r"give a number \1",
    r"Expected `int.*, got .*": "give a whole number, in digits alone",
    r"Expected `float.*, got .*": "give a number with a point, as in 0.5",
    r"Expected `bool.*": "give true or false",
}


def current(project: Project, group: type[Group]) -> Group:
    record = project.journal.latest(group.type_name())
    settings = project.journal.entry(record).event if record else group()
    assert isinstance(settings, group)
    return settings


def everything(project: Project) -> dict[str, Any]:
    return {
        name: msgspec.to_builtins(getattr(current(project, group), name))
        for name, group in _groups().items()
    }


def change(project: Project, **values: object) -> None:
    """Set settings by name. Text is read as the setting's type, and None restores a default."""
    groups = _groups()
    if unknown := [name for name in values if name not in groups]:
        raise InputError(f"there is no setting {unknown[0]!r}; there are: {', '.join(groups)}")
    project.sync()
    changed = []
    for group in dict.fromkeys(groups[name] for name in values):
        old = current(project, group)
        fields = msgspec.to_builtins(old) | {n: v for n, v in values.items() if groups[n] is group}
        try:
            given = {name: value for name, value in fields.items() if value is not None}
            new = msgspec.convert(given, group, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"invalid setting: {_plain(str(error), values)}") from None
        if objection := new.objection(old, lambda topic: project.journal.last(topic) > 0):
            raise InputError(f"that cannot change now: {objection}")
        if new != old:
            changed.append(new)
    for settings in changed:
        project.perform(settings)


def _plain(fault: str, values: dict[str, object]) -> str:
    cause, _, path = fault.partition(" - at `$.")
    if (name := path.rstrip("`")) not in values:
        return fault
    for pattern, wording in CAUSES.items():
        if match := re.fullmatch(pattern, cause):
            cause = match.expand(wording)
            break
    return f"{name}={values[name]!s:.80}: {cause}"


def _groups() -> dict[str, type[Settings]]:
    return {
        name: group
        for group in event_types().values()
        if issubclass(group, Settings)
        for name in group.__struct_fields__
    }
