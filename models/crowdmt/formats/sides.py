"""Which of a bilingual file's languages are the project's."""

from crowdmt.errors import InputError
from crowdmt.formats.languages import closest
from crowdmt.formats.options import ReadOptions

_CODES_SHOWN = 20


class Sides:
    """Matches each unit's language codes, and remembers enough to explain a file with no match."""

    def __init__(self, name: str, options: ReadOptions, sources_only: bool = False) -> None:
        chosen = dict(options.columns)
        self.source = chosen.pop("source", options.source_language)
        self.target = chosen.pop("target", chosen.pop("translation", options.target_language))
        if chosen:
            raise InputError(
                f'{name}: --column has no field "{next(iter(chosen))}" here. '
                "The fields are source and target."
            )
        self._name, self._sources_only = name, sources_only
        self._seen: dict[str, None] = {}
        self._known: dict[tuple[str, ...], tuple[int | None, int | None]] = {}
        self._matched = False

    def of(self, codes: tuple[str, ...]) -> tuple[int | None, int | None]:
        """The indices of the source and the target. Without languages, the first two codes."""
        if found := self._known.get(codes):
            return found
        source = closest(codes, self.source, self.target) if self.source else None
        target = closest(codes, self.target, self.source) if self.target else None
        # An empty code is a language that the file leaves unsaid.
        free = (i for i in range(len(codes)) if i not in (source, target))
        for index in free:
            if source is None and (not self.source or (not codes[index] and target != 0)):
                source = index
            elif target is None and (not self.target or (not codes[index] and source == 0)):
                target = index
        self._matched |= source is not None and (self._sources_only or target is not None)
        if len(self._known) < 1000:
            self._known[codes] = source, target
            self._seen |= dict.fromkeys(code.lower() for code in codes if code)
        return source, target

    def check(self) -> None:
        """Refuse a file in which no unit had the project's languages."""
        if self._known and not self._matched:
            wanted = f"{self.source} text" if self._sources_only else self.pair
            raise InputError(
                f"{self._name}: has no {wanted}. Its languages are "
                f"{', '.join(list(self._seen)[:_CODES_SHOWN]) or 'not given'}. If it uses other "
                "codes for yours, give --column source=CODE --column target=CODE."
            )

    @property
    def pair(self) -> str:
        return f"language pair {self.source} and {self.target}"


def require_direction(name: str, source: str, target: str, options: ReadOptions) -> None:
    """Refuse to fill a document whose declared languages are not the project's."""
    ours = (options.source_language, options.target_language)
    for code, language, other in zip((source, target), ours, reversed(ours), strict=True):
        if code and language and closest((code,), language, other) is None:
            raise InputError(
                f"{name}: is to be translated from {source or 'its source'} into "
                f"{target or 'any language'}, but the project translates {ours[0]} into {ours[1]}."
            )
