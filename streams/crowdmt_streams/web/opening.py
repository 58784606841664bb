"""The project that a route under `/api/projects/{project}` names, for a key that opens it."""

from typing import Annotated

from fastapi import Depends, HTTPException, Query

from crowdmt_streams.runtime.base import Runtime, UnknownProjectError
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.keys import Key
from crowdmt_streams.service.translation import reach
from crowdmt_streams.web.access import Admin, Editor, Reader, RuntimeOf

PREFIX = "/api/projects/{project}"

Position = Annotated[
    int | None, Query(ge=0, description="Wait for the write that returned this position.")
]


def _opened(runtime: Runtime, key: Key, name: str, position: int | None) -> Project:
    # The same answer whether it is absent or closed, so that a key learns no other names.
    missing = HTTPException(404, f"this key opens no project named {name!r:.80}")
    if not key.opens(name):
        raise missing
    try:
        project = runtime.project(name)
    except UnknownProjectError:
        raise missing from None
    reach(project, position)
    return project


def _to_read(key: Reader, runtime: RuntimeOf, project: str, position: Position = None) -> Project:
    return _opened(runtime, key, project, position)


def _to_edit(key: Editor, runtime: RuntimeOf, project: str, position: Position = None) -> Project:
    return _opened(runtime, key, project, position)


def _to_run(key: Admin, runtime: RuntimeOf, project: str, position: Position = None) -> Project:
    return _opened(runtime, key, project, position)


ReadProject = Annotated[Project, Depends(_to_read)]
EditProject = Annotated[Project, Depends(_to_edit)]
AdminProject = Annotated[Project, Depends(_to_run)]
