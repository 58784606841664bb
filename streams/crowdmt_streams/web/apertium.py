"""Translation in the shape of Apertium's APy, which OmegaT speaks."""

from typing import Annotated, Any

from babel.core import get_global
from fastapi import APIRouter, Depends, Request

from crowdmt.errors import InputError
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.service import projects, translation
from crowdmt_streams.service.keys import Key
from crowdmt_streams.service.languages import base_of, pair_of
from crowdmt_streams.web.access import RuntimeOf, key_for

router = APIRouter(tags=["Apertium APy"])


def _key(request: Request, key: str = "", api_key: str = "") -> Key:
    """Every role may translate. No cookie counts, since a translated text may be stored."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return key_for(request, token.strip() if scheme.lower() == "bearer" else key or api_key)


AnyKey = Annotated[Key, Depends(_key)]


def _response(data: object, status: int = 200, details: str | None = None) -> dict[str, Any]:
    return {"responseData": data, "responseDetails": details, "responseStatus": status}


@router.get("/listPairs")
def list_pairs(opener: AnyKey, runtime: RuntimeOf) -> dict[str, Any]:
    """The language pairs of this key's projects."""
    pairs = dict.fromkeys(map(pair_of, projects.opened_by(runtime, opener)))
    return _response([{"sourceLanguage": s, "targetLanguage": t} for s, t in pairs])


@router.get("/translate")
def translate_pair(
    opener: AnyKey, runtime: RuntimeOf, q: str = "", langpair: str = "", project: str | None = None
) -> dict[str, Any]:
    """Translate `q`; `langpair` is as in `es|en`. A fault is told in `responseStatus`."""
    try:
        source, target = _languages(runtime, langpair)
        found = projects.serving(runtime, opener, source, target, project)
        return _response({"translatedText": translation.translate(found, [q])[0]})
    except InputError as error:
        # On any HTTP error OmegaT says only that the server was not found.
        return _response(None, 400, str(error))


def _languages(runtime: Runtime, langpair: str) -> list[str]:
    codes = langpair.split("|")
    if len(codes) != 2 or not all(codes):
        raise InputError("give langpair as two language codes, such as es|en")
    # Apertium's own codes have three letters: spa|eng.
    in_use = {base_of(code) for project in runtime.projects() for code in pair_of(project)}
    aliases = get_global("language_aliases")
    return [code if base_of(code) in in_use else aliases.get(base_of(code), code) for code in codes]
