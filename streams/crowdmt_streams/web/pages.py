"""Renders pages. They only show; every change goes through the JSON API, by `static/app.js`."""

from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import locales
from crowdmt_streams.service.books import moment
from crowdmt_streams.service.keys import Role


class Tab(NamedTuple):
    path: str
    """Under /p/PROJECT."""
    label: str
    role: Role


TABS = (
    Tab("", "Dashboard", Role.ADMIN),
    Tab("/data", "Data", Role.ADMIN),
    Tab("/collect", "Collect", Role.ADMIN),
    Tab("/invite", "Invite", Role.ADMIN),
    Tab("/workers", "Workers", Role.ADMIN),
    Tab("/review", "Review", Role.ADMIN),
    Tab("/pay", "Pay", Role.ADMIN),
    Tab("/campaigns", "Campaigns", Role.ADMIN),
    Tab("/desk", "Post-edit", Role.EDITOR),
    Tab("/audit", "Translate", Role.READER),
)


def _exact_amount(amount: Decimal) -> str:
    whole, _, places = f"{amount:,f}".partition(".")
    return f"{whole}.{places.rstrip('0'):0<2}"


def _when(time: datetime | int) -> str:
    return f"{moment(time) if isinstance(time, int) else time:%Y-%m-%d %H:%M} UTC"


environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
environment.filters["exact_amount"] = _exact_amount
environment.filters["language"] = locales.language_title
environment.filters["number"] = "{:,}".format
environment.filters["percent"] = "{:.0%}".format
environment.filters["when"] = _when


def paths(project: Project | None) -> dict[str, str]:
    """Where a project's pages are, and its API."""
    name = project.name if project else ""
    return {"base": f"/p/{name}", "api": f"/api/projects/{name}"}


def fragment(template: str, **context: Any) -> str:
    return environment.get_template(template).render(context)


def page(
    request: Request,
    template: str,
    project: Project | None = None,
    status: int = 200,
    **context: Any,
) -> HTMLResponse:
    """Templates also get `key`, `project`, `base` (its pages' path) and `api` (its API's)."""
    key = getattr(request.state, "key", None)
    shared = {
        "key": key,
        "project": project,
        **paths(project),
        "path": request.url.path,
        "tabs": [tab for tab in TABS if project and key and key.has_role(tab.role)],
    }
    return HTMLResponse(fragment(template, **shared | context), status)
