"""Typed records in the registry."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, StringConstraints, ValidationError

from crowdmt.errors import InputError
from crowdmt_streams.runtime.base import Registry

Record = TypeVar("Record", bound=BaseModel)

# A form sends an empty field as null.
NULL_IS_BLANK = BeforeValidator(lambda value: "" if value is None else value)
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200), NULL_IS_BLANK]


def load(registry: Registry, key: str, kind: type[Record]) -> Record | None:
    stored = registry.get(key)
    return kind.model_validate_json(stored) if stored else None


def load_all(registry: Registry, prefix: str, kind: type[Record]) -> list[Record]:
    return [kind.model_validate_json(stored) for stored in registry.items(prefix).values()]


def store(registry: Registry, key: str, record: BaseModel) -> None:
    registry.put(key, record.model_dump_json().encode())


def checked(kind: type[Record], fields: Any) -> Record:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise InputError(f"{where}: {fault['msg']}" if where else fault["msg"]) from None
