"""The `&` that marks a menu item's shortcut key, as in `Save &as`. It is no part of a word.

>>> split("Guardar &como")
('Guardar como', 'c')
>>> marked("Save as a copy", "c"), marked("Save as", "c"), marked("保存", "c")
('Save as a &copy', '&Save as', '保存(&C)')
"""

import re

_LONGEST_LABEL = 120
# `&&` is an ampersand and `&amp;` an entity. In `a=1&b=2`, `R&D` and `AT&T` it is text too.
_MARK = re.compile(r"&&|&#?\w+;|&\w+=|(?<=[A-Z])&[A-Z]s?\b|&([^\W_])")
_APPENDED = re.compile(r" ?[(（]&([A-Za-z0-9])[)）]")
_LETTER_OR_CODE = re.compile(
    r"%\(\w*\)\w|%[\d$.#+-]*\w|\$?\{[^{}]*\}|<[^<>]*>|&#?\w+;|\\.|(?<!&)([^\W_])"
)
_WITHOUT_KEYS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\ud7ff]")


def split(label: str) -> tuple[str, str]:
    """The label without its mark, and the key. Text with no mark, or several, has no key."""
    if "&" not in label or len(label) > _LONGEST_LABEL:
        return label, ""
    marks = [mark for mark in _MARK.finditer(label) if mark[1]]
    if len(marks) != 1:
        return label, ""
    if _APPENDED.search(label):
        return _APPENDED.sub("", label), marks[0][1]
    return label[: marks[0].start()] + label[marks[0].start() + 1 :], marks[0][1]


def marked(label: str, key: str) -> str:
    """The key is marked where it starts a word, or else inside one, or else the first letter."""
    if not key or split(label)[1]:
        return label
    places = [match.start() for match in _LETTER_OR_CODE.finditer(label) if match[1]]
    same = [at for at in places if label[at].casefold() == key.casefold()]
    if not same and _WITHOUT_KEYS.search(label):
        words = label.rstrip(".…:： ")
        return f"{words}(&{key.upper()}){label[len(words) :]}"
    starting = [at for at in same if not label[at - 1 : at].isalpha()]
    for at in starting or same or places:
        return f"{label[:at]}&{label[at:]}"
    return label
