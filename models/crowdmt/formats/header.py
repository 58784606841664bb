"""Finding each wanted field among a table's columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from crowdmt.errors import InputError
from crowdmt.formats.languages import fold, names_language, same_code
from crowdmt.formats.options import ReadOptions
from crowdmt.limits import MAX_TEXT_CHARACTERS

_REMARK = re.compile(r"([^(\[]*)[(\[]([^)\]]*)[)\]]")
_LONGEST_LABEL = 200
_COLUMNS_SHOWN = 12

Positions = Mapping[str, int]
"""From a field's name to its column, counted from 0."""

Layout = Callable[[Sequence[str]], Positions | None]
"""Gives the positions for a header of its own special kind, and None for any other row."""


class MissingColumnError(InputError):
    """No column was found for a field that is required or was chosen."""


@dataclass(frozen=True)
class Field:
    """A column to read. Its names match whatever their case, spaces and punctuation."""

    name: str
    synonyms: tuple[str, ...] = ()
    required: bool = True
    fallbacks: tuple[str, ...] = ()
    """Vaguer names, which count only where no column has a better one."""
    language: str | None = None
    """A language whose code or name may head the column."""
    limit: int = MAX_TEXT_CHARACTERS
    is_id: bool = False
    """In a column of whole numbers, 12.0 is then 12."""


class Columns:
    """The wanted fields, with the user's choices of column."""

    def __init__(self, name: str, fields: Sequence[Field], options: ReadOptions) -> None:
        self.name = name
        self.fields = fields
        self.required = [field for field in fields if field.required]
        self._spoken = tuple(filter(None, (options.source_language, options.target_language)))
        self.chosen = {self._field(key): value.strip() for key, value in options.columns.items()}
        self.numbered = {
            field: int(value) - 1
            for field, value in self.chosen.items()
            if re.fullmatch(r"[1-9][0-9]{0,5}", value)
        }

    def named(self, header: Sequence[str]) -> int:
        """How many of the required fields `header` names; a field given by number may be any."""
        found = [bool(self._by_label(field, header)) for field in self.required]
        if not any(found) and not self.names_any(header):
            return 0
        return sum(
            named or field.name in self.numbered
            for named, field in zip(found, self.required, strict=True)
        )

    def names_any(self, header: Sequence[str]) -> bool:
        return any(self._by_label(field, header) for field in self.fields)

    def locate(self, header: Sequence[str], line: int, partial: bool = False) -> Positions:
        """Each field's one column. With `partial`, required fields may be absent too."""
        where = f"{self.name}, line {line}"
        positions = {
            field.name: self._one(field, self._chosen(field, header), header, where)
            for field in self.fields
            if field.name in self.chosen and (not partial or self._chosen(field, header))
        }
        taken = set(positions.values())
        for field in self.fields:
            if field.name not in self.chosen:
                found = [i for i in self._by_label(field, header) if i not in taken]
                if found or (field.required and not partial):
                    positions[field.name] = self._one(field, found, header, where)
        owners: dict[int, str] = {}
        for name, position in positions.items():
            if (other := owners.setdefault(position, name)) != name:
                raise InputError(
                    f"{where}: column {describe(header, [position])} cannot be both {other} and "
                    f"{name}. Choose with --column {other}=NAME --column {name}=NAME."
                )
        return positions

    def _one(self, field: Field, found: Sequence[int], header: Sequence[str], where: str) -> int:
        if len(found) == 1:
            return found[0]
        option = f"--column {field.name}=NAME (or the column's number)"
        if found:
            raise InputError(
                f"{where}: {field.name} could be any of the columns {describe(header, found)}. "
                f"Choose with {option}."
            )
        wanted = f'"{self.chosen[field.name]}" ' if field.name in self.chosen else ""
        raise MissingColumnError(
            f"{where}: no column {wanted}for {field.name} among "
            f"{describe(header, range(len(header)))}. "
            f'Head one "{field.name}", or choose with {option}.'
        )

    def _field(self, key: str) -> str:
        for field in self.fields:
            if fold(key) in map(fold, (field.name, *field.synonyms, *field.fallbacks)):
                return field.name
        known = ", ".join(field.name for field in self.fields)
        raise InputError(f'{self.name}: --column has no field "{key}". The fields are {known}.')

    def _chosen(self, field: Field, header: Sequence[str]) -> list[int]:
        if field.name in self.numbered:
            position = self.numbered[field.name]
            return [position] if position < len(header) else []
        return self._by_label(field, header)

    def _by_label(self, field: Field, header: Sequence[str]) -> list[int]:
        labels = {i: cell for i, cell in enumerate(header) if 0 < len(cell) <= _LONGEST_LABEL}
        if field.name in self.chosen and field.name not in self.numbered:
            choice = self.chosen[field.name]
            exact = [i for i, label in labels.items() if label == choice]
            return exact or [i for i, label in labels.items() if fold(label) == fold(choice)]
        parts = {i: _parts(label) for i, label in labels.items()}
        names = {fold(name) for name in (field.name, *field.synonyms)}
        found = {i for i in parts if fold(parts[i][0]) in names}
        if language := field.language:
            exact = [i for i in parts if any(same_code(part, language) for part in parts[i])]
            found.update(
                exact
                or (
                    i
                    for i in parts
                    if any(names_language(part, language, self._spoken) for part in parts[i])
                )
            )
        fallbacks = set(map(fold, field.fallbacks))
        return sorted(found) or [i for i in parts if fold(parts[i][0]) in fallbacks]


def describe(header: Sequence[str], positions: Sequence[int]) -> str:
    """Columns as a message lists them."""
    shown = [f'{i + 1} "{header[i][:40]}"' for i in positions[:_COLUMNS_SHOWN]]
    hidden = len(positions) - len(shown)
    return ", ".join(shown) + (f" and {hidden} more" if hidden else "")


def _parts(label: str) -> tuple[str, ...]:
    """`Source (es)` is both `Source` and `es`."""
    remarked = _REMARK.fullmatch(label)
    return remarked.groups() if remarked else (label,)
