"""Language codes as outside tools send them."""

import re


def base_of(code: str) -> str:
    """The language alone, without region or script: `pt` for `pt_BR`."""
    return re.split("[-_@]", code.lower())[0]
