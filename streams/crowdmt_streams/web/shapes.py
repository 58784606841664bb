"""The services' results are msgspec structs. This sends them, and lets OpenAPI describe them."""

from functools import cache, reduce
from operator import or_
from types import GenericAlias, UnionType
from typing import Any, get_args, get_origin

import msgspec
from fastapi import Response
from pydantic import create_model


@cache
def shape(kind: Any) -> Any:
    """The same type with a pydantic model for each struct, to give as a `response_model`."""
    if get_origin(kind) is list:
        return GenericAlias(list, shape(*get_args(kind)))
    if isinstance(kind, UnionType):
        return reduce(or_, map(shape, get_args(kind)))
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        fields: dict[str, Any] = {f.name: shape(f.type) for f in msgspec.structs.fields(kind)}
        return create_model(kind.__name__, __doc__=kind.__doc__, **fields)
    return kind


def json_response(value: object) -> Response:
    """It skips the check and the copy that a `response_model` would make."""
    return Response(msgspec.json.encode(value), media_type="application/json")
