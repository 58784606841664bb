"""The server as a whole: its projects, its keys and its backup."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, Field

from crowdmt.errors import InputError
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import backup, dashboard, keys, locales, projects
from crowdmt_streams.service.keys import Key, Role
from crowdmt_streams.web.access import Admin, Reader, RuntimeOf, ServerAdmin, public_url
from crowdmt_streams.web.lead.fields import Name
from crowdmt_streams.web.pages import TABS, page
from crowdmt_streams.web.shapes import shape
from crowdmt_streams.web.sign_in import FIRST_SIGN_IN
from crowdmt_streams.web.transfers import download

router = APIRouter(tags=["server"])


class NewProject(BaseModel):
    source: Name = Field(description="A code, such as es or pt-BR, or an English name.")
    target: Name
    name: Name | None = Field(None, description="By default, the two codes.")


class Listed(BaseModel):
    name: str
    source: str
    target: str


class NewKey(BaseModel):
    role: Role
    project: Name | None = Field(None, description="The only project that it opens.")
    label: Annotated[str, Field(max_length=200)] | None = None


class MadeKey(BaseModel):
    id: str
    key: str = Field(description="It cannot be shown again.")
    link: str = Field(description="Signs a browser in with this key.")


def _names(runtime: RuntimeOf, key: Key) -> list[str]:
    """Damaged projects too, so that a lead is told of one rather than finding it gone."""
    return [name for name in runtime.names() if key.opens(name)]


def _listed(project: Project) -> Listed:
    created = project.created
    return Listed(name=project.name, source=created.source_language, target=created.target_language)


@router.get("/api/projects")
def list_projects(key: Reader, runtime: RuntimeOf) -> list[Listed]:
    """The projects that the key opens."""
    return [_listed(project) for project in map(runtime.project, _names(runtime, key))]


@router.post("/api/projects", status_code=201)
def create_project(_: ServerAdmin, runtime: RuntimeOf, body: NewProject) -> Listed:
    """Start a project."""
    source, target = map(locales.project_language, (body.source, body.target))
    return _listed(projects.create(runtime, source, target, body.name))


@router.get("/api/keys", response_model=shape(list[Key]))
def list_keys(key: Admin, runtime: RuntimeOf) -> list[Key]:
    """Keys' ids and roles. An admin of one project sees only that project's."""
    return keys.managed_by(runtime, key)


@router.post("/api/keys", status_code=201)
def create_key(request: Request, key: Admin, runtime: RuntimeOf, body: NewKey) -> MadeKey:
    """Make a key. An admin of one project can make them only for that project."""
    if key.project not in (None, body.project):
        raise HTTPException(403, f"this key can make keys only for the project {key.project}")
    secret = keys.create(runtime, body.role, body.project, body.label or "")
    return MadeKey(
        id=keys.id_of(secret),
        key=secret,
        link=f"{public_url(request)}/sign-in?api_key={secret}",
    )


@router.delete("/api/keys/{key_id}", status_code=204)
def revoke_key(key: Admin, runtime: RuntimeOf, key_id: str) -> None:
    """Stop a key from working. No key can revoke itself, so an admin is always left."""
    if key_id == key.id:
        raise InputError("this is the key that you are using; revoke it with another")
    if key_id not in {each.id for each in list_keys(key, runtime)}:
        raise HTTPException(404, f"there is no key with the id {key_id!r:.40}")
    keys.revoke(runtime, key_id)


@router.get("/api/backup", response_class=FileResponse)
def back_up(_: ServerAdmin, runtime: RuntimeOf, project: Name | None = None) -> Response:
    """A copy of one project or of all, with keys' hashes and workers' details, for `restore`."""
    chosen = [runtime.project(project)] if project else runtime.projects()
    name = f"{project or 'crowdmt'}-{datetime.now(UTC):%Y-%m-%d}.backup.gz"
    return download(name, lambda path: backup.back_up(runtime, chosen, path))


@router.get("/", include_in_schema=False)
def home_page(request: Request, key: Reader, runtime: RuntimeOf) -> Response:
    is_admin = key.has_role(Role.ADMIN)
    return page(
        request,
        "lead/home.html",
        listed=[
            (_listed(project), dashboard.counts(project) if is_admin else None)
            for project in map(runtime.project, _names(runtime, key))
        ],
        first_tab=next(tab.path for tab in TABS if key.has_role(tab.role)),
        may_create=key.runs_the_server,
        has_no_spare=key.label == FIRST_SIGN_IN and len(keys.server_admins(runtime)) == 1,
        languages=locales.languages(),
    )


@router.get("/keys", include_in_schema=False)
def keys_page(request: Request, key: Admin, runtime: RuntimeOf) -> Response:
    names = _names(runtime, key)
    return page(request, "lead/keys.html", listed=list_keys(key, runtime), names=names)
