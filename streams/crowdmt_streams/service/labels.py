"""Every word on the workers' pages, in English. A lead can replace any of them."""

from crowdmt.evaluation.protocols import PROTOCOLS
from crowdmt_streams.service.work import MESSAGES

JOINING = {
    "join-translate": "Help to translate",
    "join-rate": "Help to rate translations",
    "instructions": "Instructions",
    "entry-test": "Your first tasks are an entry test. They count like any other work.",
    "unpaid": "This is unpaid, voluntary work.",
    "per-task": "For each task",
    "per-word": "For each word",
    "per-rating": "For each rating",
    "most-tasks": "Tasks for you",
    "about-you": "About you",
    "region": "Where do you live?",
    "no-region": "I would rather not say",
    "languages": "Which languages do you know well?",
    "other-languages": "Other languages",
    "contact": "Your name, and how to pay you",
    "contact-hint": "Such as a mobile money number. Only the lead sees it. You can give it later.",
    "terms": "Terms",
    "licence": "Licence of your work",
    "accept": "I accept the terms and the licence.",
    "start": "Start",
    "continue": "Continue",
    "welcome-back": "Continue your work on this device",
    "unreachable": "No connection. Please try again.",
    "expired": "This invitation has expired.",
    "revoked": "This invitation is closed.",
    "full": "This invitation has no places left.",
    "not-eligible": "Sorry, this work is for people from another region or with other languages.",
    "no-platform-id": "Your id is missing. Open the link from the platform that sent you.",
    "joined-already": (
        "Someone has joined with this id already. If it was you, use the same browser or your "
        "recovery link, or ask the project's lead for a new link."
    ),
    "other-worker": "Another worker is signed in on this browser. They need to sign out first.",
    "new-terms": "The terms have changed. Please read and accept them to go on.",
}
WORKING = {
    "tasks": "Tasks",
    "account": "Account",
    "loading": "Finding your next task…",
    "offline": "No connection. Your work is kept on this device, and we keep trying.",
    "failed": "That did not work.",
    "done": "Done",
    "pay": "Pay",
    "source": "Sentence",
    "your-translation": "Your translation",
    "send": "Send",
    "sent": "Saved. Thank you.",
    "skip": "Skip",
    "report": "Report a problem",
    "problem": "What is wrong with this task?",
    "send-report": "Report and skip",
}
RATING = {
    "rating-test": "This page is the entry test.",
    "translation": "Translation",
    "score": "Score",
    "rate-all": "Please score every translation.",
    "marking": (
        "Tap a word once for a minor error, twice for a major one, and again to clear it. "
        "On a keyboard, use the arrow keys and the space bar."
    ),
    "minor": "Minor error",
    "major": "Major error",
    "missing": "Something is missing",
} | {
    f"{name}-{part}": text
    for name, protocol in PROTOCOLS.items()
    for part, text in (
        ("question", protocol.question),
        ("instructions", protocol.instructions),
        *protocol.labels,
    )
}
FINISHING = {
    "more-tasks": "Look for more tasks",
    "retrying": "Keep this page open, and it looks again every minute.",
    "campaign-over": "This rating is finished. Thank you.",
    "save": "Save",
    "earned": "Earned",
    "paid-out": "Paid out",
    "owed": "Still to be paid",
    "rejections": "Work that was rejected",
    "questions": "A few closing questions",
    "finished": "When you have finished",
    "code": "Your completion code",
    "copy": "Copy",
    "copied": "Copied.",
    "return": "Return to the platform",
    "your-id": "Your worker id",
    "recovery": "Recovery link",
    "recovery-hint": (
        "A recovery link brings you back on another device, or after you sign out. Keep it to "
        "yourself. A new link replaces the last one."
    ),
    "make-recovery": "Make a recovery link",
    "sign-out": "Sign out",
    "sign-out-warning": "Without a recovery link you cannot come back to this work. Sign out?",
    "signed-out": "You are signed out.",
} | {str(reason): message for reason, message in MESSAGES.items()}

GROUPS = {"Joining": JOINING, "Working": WORKING, "Rating": RATING, "Finishing": FINISHING}
DEFAULTS = JOINING | WORKING | RATING | FINISHING
