"""A project's languages, and codes as outside tools send them."""

import re

from crowdmt_streams.runtime.project import Project

LONGEST_CODE = 3
"""Of a language alone, in ISO 639."""


def pair_of(project: Project) -> tuple[str, str]:
    return project.created.source_language, project.created.target_language


def base_of(code: str) -> str:
    """The language alone, without region or script: `pt` for `pt_BR`."""
    return re.split("[-_@]", code.lower())[0]
