"""Filling the translations of a PO file. Entries that are not filled stay as they were typed."""

import io
import re
from collections.abc import Sequence

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from crowdmt.formats import accelerators, po
from crowdmt.formats.inline import Fill, Passage, Slot
from crowdmt.formats.languages import base_language
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.po import MACHINE_COMMENT, Entry, Header
from crowdmt.formats.sides import require_direction

_CONTENT_TYPE = "text/plain; charset=UTF-8"


class PoForm:
    def __init__(self, data: bytes, name: str, options: ReadOptions) -> None:
        self._entries = list(po.entries(io.BytesIO(data), name, options))
        declared = Header(self._entries)
        require_direction(name, declared.source_language, declared.language, options)
        for index, entry in enumerate(self._entries):
            if entry.is_header:
                self._entries[index] = _completed(entry, declared, options.target_language)
                break
        self._header = Header(self._entries)
        self.slots = [
            Slot(
                Passage([entry.plain(source)]),
                entry.line,
                entry.plain(existing),
                entry.status if existing else None,
            )
            for entry in self._entries
            if not entry.is_header
            for source, existing in zip(entry.sources, self._existing(entry), strict=False)
        ]

    def write(self, fills: Sequence[Fill | None]) -> bytes:
        remaining = iter(fills)
        lines = []
        for entry in self._entries:
            own = [] if entry.is_header else [next(remaining) for _ in entry.sources]
            lines += self._filled(entry, own) if any(own) else entry.lines
        return "".join(lines).encode()

    def _sources(self, entry: Entry) -> list[int]:
        """For each form that the entry should have, which source it translates."""
        if len(entry.sources) < 2:
            return [0]
        forms = len(entry.targets) if any(entry.targets) else self._header.forms
        forms = forms or len(entry.targets)
        return [self._header.source_of(form, forms) for form in range(forms)]

    def _existing(self, entry: Entry) -> list[str]:
        forms = list(zip(self._sources(entry), entry.targets, strict=False))
        if len(forms) == 1:
            return [forms[0][1].strip()] * 2
        return [next((text for n, text in forms if n == source), "").strip() for source in (0, 1)]

    def _filled(self, entry: Entry, fills: Sequence[Fill | None]) -> list[str]:
        sources = self._sources(entry)
        old = entry.targets + [""] * len(sources)
        texts = []
        for form, source in enumerate(sources):
            # One segment stands for all the plural forms, but replaces only the one that it shows.
            keeps = old[form] and sources.index(source) != form
            fill = None if keeps else fills[source]
            text = "".join(map(str, fill.pieces)) if fill else old[form]
            if fill and entry.has_accelerator:
                key = (
                    accelerators.split(old[form])[1] or accelerators.split(entry.sources[source])[1]
                )
                text = accelerators.marked(text, key)
            texts.append(text)
        machine = any(fill.machine for fill in fills if fill)
        fuzzy = machine or (entry.status is not None and not all(fills))
        return _with_flags(_with_targets(entry, texts), fuzzy, machine)


def _completed(entry: Entry, header: Header, language: str | None) -> Entry:
    """The header with the output's encoding, and with what a template leaves open."""
    fields = dict(header.fields)
    if "utf-8" not in fields.get("Content-Type", "").lower():
        fields["Content-Type"] = _CONTENT_TYPE
    if language and not header.language:
        fields["Language"] = language.replace("-", "_")
    if language and "Plural-Forms" in fields and not header.forms:
        try:
            fields["Plural-Forms"] = get_plural(base_language(language)).plural_forms
        except (UnknownLocaleError, ValueError):
            fields["Plural-Forms"] = "nplurals=2; plural=(n != 1);"
    if fields == header.fields or entry.message is None:
        return entry
    entry.message.string = "".join(f"{name}: {value}\n" for name, value in fields.items())
    return entry._replace(lines=_with_targets(entry, [entry.message.string]))


def _with_targets(entry: Entry, texts: Sequence[str]) -> list[str]:
    lines = entry.lines
    start = next(n for n, line in enumerate(lines) if line.lstrip().startswith("msgstr"))
    end = max(n for n, line in enumerate(lines) if line.lstrip().startswith(("msgstr", '"'))) + 1
    is_plural = len(entry.sources) > 1
    written = "".join(
        po.statement(f"msgstr[{form}]" if is_plural else "msgstr", text)
        for form, text in enumerate(texts)
    )
    return [*lines[:start], written.replace("\n", _line_end(lines)), *lines[end:]]


def _with_flags(lines: list[str], fuzzy: bool, machine: bool) -> list[str]:
    """Gettext leaves fuzzy entries out of a program until a person has confirmed them."""
    flags = [f for line in lines if line.startswith("#,") for f in re.findall(r"[^,]+", line[2:])]
    flags = ["fuzzy"] * fuzzy + [f.strip() for f in flags if f.strip() not in ("fuzzy", "")]
    comment, end = f"# {MACHINE_COMMENT}", _line_end(lines)
    kept = [line for line in lines if not line.startswith("#,") and line.strip() != comment]
    if flags:
        place = next(n for n, line in enumerate(kept) if line.lstrip().startswith(("#|", "msg")))
        kept.insert(place, f"#, {', '.join(flags)}{end}")
    return [comment + end] * machine + kept


def _line_end(lines: Sequence[str]) -> str:
    return "\r\n" if lines[0].endswith("\r\n") else "\n"
