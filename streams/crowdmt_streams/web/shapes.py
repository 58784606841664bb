"""Lets OpenAPI describe the services' results, which are msgspec structs."""

from functools import cache, reduce
from operator import or_
from types import GenericAlias, UnionType
from typing import Any, get_args, get_origin

import msgspec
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
