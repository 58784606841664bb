"""API keys. Only their hashes are stored, in the registry."""

import hashlib
import secrets
from enum import StrEnum

import msgspec

from crowdmt.errors import InputError
from crowdmt_streams.runtime.base import Runtime

PREFIX = "key/"
ID_CHARACTERS = 12


class Role(StrEnum):
    """In rising order: each may do all that the one before may."""

    READER = "reader"
    EDITOR = "editor"
    ADMIN = "admin"


class Key(msgspec.Struct, frozen=True):
    id: str
    role: Role
    project: str | None = None
    label: str = ""

    def has_role(self, role: Role) -> bool:
        order = list(Role)
        return order.index(self.role) >= order.index(role)

    @property
    def runs_the_server(self) -> bool:
        return self.role is Role.ADMIN and self.project is None

    def opens(self, project: str) -> bool:
        return self.project in (None, project)


def new_secret() -> str:
    return "cmt_" + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    # Secrets are 256 random bits, so a fast hash is as safe as a slow one.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def id_of(secret: str) -> str:
    return digest(secret)[:ID_CHARACTERS]


def create(runtime: Runtime, role: Role, project: str | None = None, label: str = "") -> str:
    """A new secret. It cannot be shown again."""
    if project is not None:
        runtime.project(project)
    secret = new_secret()
    key = Key(id_of(secret), role, project, label)
    runtime.registry.put(PREFIX + digest(secret), msgspec.json.encode(key))
    return secret


def look_up(runtime: Runtime, secret: str) -> Key | None:
    stored = runtime.registry.get(PREFIX + digest(secret))
    return msgspec.json.decode(stored, type=Key) if stored else None


def listing(runtime: Runtime) -> list[Key]:
    stored = runtime.registry.items(PREFIX).values()
    return [msgspec.json.decode(value, type=Key) for value in stored]


def managed_by(runtime: Runtime, admin: Key) -> list[Key]:
    """An admin of one project manages only that project's keys."""
    return [key for key in listing(runtime) if admin.project in (None, key.project)]


def server_admins(runtime: Runtime) -> list[Key]:
    return [key for key in listing(runtime) if key.runs_the_server]


def revoke(runtime: Runtime, key_id: str) -> None:
    stored = runtime.registry.items(PREFIX + key_id) if len(key_id) == ID_CHARACTERS else {}
    if not stored:
        raise InputError(f"there is no key with the id {key_id!r}; see `crowdmt key list`")
    for name in stored:
        runtime.registry.put(name, None)
