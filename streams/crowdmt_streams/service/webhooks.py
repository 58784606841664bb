"""Learning the corrections that Weblate sends, signed by the Standard Webhooks scheme."""

import base64
import hmac
import math
import secrets
import time
from collections.abc import Mapping

import msgspec

from crowdmt.errors import InputError
from crowdmt.limits import MAX_ID_CHARACTERS
from crowdmt_streams.events.translation import PostEdit
from crowdmt_streams.events.wire import seal
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.languages import base_of
from crowdmt_streams.service.translation import check_text

PREFIX = "webhook/"
SECRET_BYTES = 32
TOLERANCE_SECONDS = 300
PEOPLES_ACTIONS = (
    "Translation added",
    "Translation changed",
    "Translation approved",
    "Translation reverted",
    "Suggestion accepted",
)
"""Those in which a person settles a translation; not machine output, drafts or suggestions."""


class Webhook(msgspec.Struct):
    project: str
    secret: bytes
    """Checking a signature takes the secret itself, so it cannot be stored as a hash."""


class Message(msgspec.Struct):
    action: str
    source: str | list[str] = []
    target: str | list[str] = []
    translation: str = ""
    """The target's language. Weblate does not name the source's."""


def create(runtime: Runtime, project: Project) -> str:
    """A new secret, in base 64, in place of any earlier one."""
    webhook = Webhook(project.name, secrets.token_bytes(SECRET_BYTES))
    runtime.registry.put(PREFIX + project.name, msgspec.json.encode(webhook))
    return base64.b64encode(webhook.secret).decode()


def remove(runtime: Runtime, project: Project) -> None:
    if not runtime.registry.get(PREFIX + project.name):
        raise InputError(f"{project.name} has no webhook")
    runtime.registry.put(PREFIX + project.name, None)


def sign(secret: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    digest = hmac.digest(secret, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(digest).decode()


def is_signed(runtime: Runtime, name: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Whether the request is recent, and signed with the named project's secret."""
    stored, message_id = runtime.registry.get(PREFIX + name), headers.get("webhook-id", "")
    try:
        # Weblate sends fractions of a second, but signs the whole seconds.
        sent = math.floor(float(headers.get("webhook-timestamp", "")))
    except (ValueError, OverflowError):
        return False
    if not stored or not message_id or abs(time.time() - sent) > TOLERANCE_SECONDS:
        return False
    expected = sign(msgspec.json.decode(stored, type=Webhook).secret, message_id, sent, body)
    given = headers.get("webhook-signature", "").split()
    return any(hmac.compare_digest(expected.encode(), each.encode()) for each in given)


def learn(project: Project, message_id: str, body: bytes) -> list[int]:
    """The ids of the edits in a message, if any. A repeated `message_id` changes nothing."""
    if len(message_id) > MAX_ID_CHARACTERS:
        raise InputError(f"webhook-id has more than {MAX_ID_CHARACTERS} characters")
    try:
        message = msgspec.json.decode(body, type=Message)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"invalid message: {error}") from None
    if message.action not in PEOPLES_ACTIONS or not _is_target(project, message.translation):
        return []
    envelopes = []
    for number, (source, target) in enumerate(_paired(message)):
        check_text(source)
        check_text(target)
        if source.strip() and target.strip():
            envelopes.append(seal(PostEdit(source, target), f"weblate/{message_id}/{number}"))
    # Weblate gives up after 15 seconds, so this does not wait for the learner.
    receipts = project.append(envelopes) if envelopes else []
    if reason := next((receipt.reason for receipt in receipts if receipt.reason), None):
        raise InputError(reason)
    return [receipt.position for receipt in receipts]


def _is_target(project: Project, code: str) -> bool:
    """`pt` goes with `pt_BR`, but `pt-PT` does not, nor `zh-Hant` with `zh_Hans`."""
    ours, theirs = (c.lower().replace("_", "-") for c in (project.created.target_language, code))
    return ours in (theirs, base_of(theirs)) or theirs == base_of(ours)


def _paired(message: Message) -> list[tuple[str, str]]:
    sources, targets = (
        [forms] if isinstance(forms, str) else forms for forms in (message.source, message.target)
    )
    if len(sources) != len(targets):
        # Languages with other plural rules surely share only the last, general form.
        sources, targets = sources[-1:], targets[-1:]
    return list(zip(sources, targets, strict=False))
