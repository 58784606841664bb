"""A project's settings, which are events like everything else."""

from typing import Any, TypeVar

import msgspec

from crowdmt.errors import InputError
from crowdmt_streams.events.base import Settings
from crowdmt_streams.events.wire import event_types
from crowdmt_streams.runtime.project import Project

Group = TypeVar("Group", bound=Settings)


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
            raise InputError(f"invalid setting: {error}") from None
        if objection := new.objection(old, lambda topic: project.journal.last(topic) > 0):
            raise InputError(f"that cannot change now: {objection}")
        if new != old:
            changed.append(new)
    for settings in changed:
        project.perform(settings)


def _groups() -> dict[str, type[Settings]]:
    return {
        name: group
        for group in event_types().values()
        if issubclass(group, Settings)
        for name in group.__struct_fields__
    }
