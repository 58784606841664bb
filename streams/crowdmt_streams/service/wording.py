"""What a project tells its workers. Every version of its terms and licence is kept."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from crowdmt.errors import InputError
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.service import keys, labels, records
from crowdmt_streams.service.locales import LANGUAGE_CODE

VERSION_CHARACTERS = 8

# These are the rules of Ambati, Vogel and Carbonell (LREC 2010).
INSTRUCTIONS = """\
Translate each sentence yourself, the way a fluent speaker would say it.

• Use no machine translation and no chatbot.
• If you do not know a word, copy it as it is. Never leave it out.
• Translate at least nine words in every ten.
• Skip a sentence that is too hard. Skipping costs you nothing.

Work that breaks these rules can be rejected."""
RATING_INSTRUCTIONS = """\
Read each sentence and its translations with care, and give your own judgement. \
Skip a page that you cannot judge.

Careless ratings can be rejected."""
TERMS = """\
You take part by choice, and can stop at any time. Any pay is shown with each task. \
The project's lead can reject work that breaks the instructions, and you will see why.

We keep your answers, their times and your pay under a random id. Apart from these we keep what \
you tell us about yourself, and your platform id if you have one. The lead erases those details \
if you ask. A cookie keeps you signed in."""
LICENCE = """\
The work that you send is your own. You allow the project to use, change and publish it, \
and to let others do so, for any purpose, which includes training translation systems."""

Passage = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=20_000), records.NULL_IS_BLANK
]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1_000)]


class Wording(BaseModel):
    """Plain text. Whatever is blank takes its default."""

    model_config = ConfigDict(extra="forbid")

    language: str = Field(default="en", pattern=LANGUAGE_CODE, description="Of these texts.")
    right_to_left: bool = False
    instructions: Passage = INSTRUCTIONS
    rating_instructions: Passage = RATING_INSTRUCTIONS
    terms: Passage = TERMS
    licence: Passage = LICENCE
    labels: dict[str, Label] = Field(default={}, description="Replacements, by the label's name.")

    @property
    def version(self) -> str:
        """Of the terms and the licence together."""
        return keys.digest(f"{len(self.terms)}:{self.terms}{self.licence}")[:VERSION_CHARACTERS]

    def label(self, name: str) -> str:
        return self.labels.get(name) or labels.DEFAULTS[name]


class Version(BaseModel):
    project: str
    version: str
    since: datetime
    terms: str
    licence: str


class _Stored(BaseModel):
    project: str
    wording: Wording


def current(registry: Registry, project: str) -> Wording:
    stored = records.load(registry, f"wording/{project}", _Stored)
    return stored.wording if stored else Wording()


def change(registry: Registry, project: str, given: Wording) -> Wording:
    """Replace the fields that are set. Workers must accept new terms before their next task."""
    if unknown := given.labels.keys() - labels.DEFAULTS.keys():
        raise InputError(f"there is no label named {min(unknown)!r:.60}")
    fields = current(registry, project).model_dump() | given.model_dump(exclude_unset=True)
    fields["labels"] = {name: text for name, text in fields["labels"].items() if text}
    new = Wording(**{name: value for name, value in fields.items() if value})
    # The version goes first, so that nobody can accept one whose text is not kept.
    if not registry.get(key := f"terms/{project}/{new.version}"):
        version = Version(
            project=project,
            version=new.version,
            since=datetime.now(UTC),
            terms=new.terms,
            licence=new.licence,
        )
        records.store(registry, key, version)
    records.store(registry, f"wording/{project}", _Stored(project=project, wording=new))
    return new


def fix_defaults(registry: Registry, project: str) -> None:
    """Store the default texts, so that a later release cannot change what workers accepted."""
    if not registry.get(f"wording/{project}"):
        change(registry, project, Wording())


def versions(registry: Registry, project: str) -> list[Version]:
    """The oldest first."""
    found = records.load_all(registry, f"terms/{project}/", Version)
    return sorted(found, key=lambda version: version.since)
