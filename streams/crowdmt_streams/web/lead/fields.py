"""The fields that the lead's routes share."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from crowdmt.limits import MAX_ID_CHARACTERS

PAGE_ROWS = 50

Name = Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARACTERS)]
Reason = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
Search = Annotated[str, Query(max_length=MAX_ID_CHARACTERS)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Number = Annotated[int, Field(ge=0, lt=2**53)]
Token = Annotated[
    str | None,
    Field(pattern=r"^[\w-]{1,100}$", description="A retry with the same id acts only once."),
]
