"""Every feature, through each interface. A method does one, and returns how many items it took.

Each reads the same file. Features that depend on each other share a project, and no others do.
"""

import json
import os
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
from measuring import command, read_lines
from msgspec.structs import asdict

from crowdmt.crowd.panel import Panel
from crowdmt.evaluation.scoreboard import Scoreboard
from crowdmt.formats.files import read_answers, read_pairs, read_sentences, write_pairs
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_ratings
from crowdmt.mt.engine import Engine
from crowdmt.mt.origin import Origin
from crowdmt.selection.pool import Pool
from crowdmt_streams.events.selection import sentence_id_for
from crowdmt_streams.service.export import Pair

FEATURES = {
    "learn": "pairs",
    "translate": "lines",
    "edit": "edits",
    "export": "pairs",
    "add": "sentences",
    "select": "picks",
    "submit": "answers",
    "rate": "ratings",
    "report": "ratings",
}
"""In the order in which they run. `rate` and `report` are `campaign import` and `report`."""
PROJECTS = ("engine", "pool", "crowd", "ratings")
LANGUAGES = ("es", "en")
CAMPAIGN = "systems"
COMMAND_EDITS = 3
REQUEST_LINES = 1000


def options():
    return ReadOptions("utf-8", *LANGUAGES)


def exported_rows(work):
    return work.exported.read_bytes().count(b"\n") - 1


class Library:
    """In memory: it stores nothing, and needs no start-up."""

    def __init__(self):
        self.engine, self.pool, self.board = Engine(*LANGUAGES), Pool(LANGUAGES[0]), Scoreboard()

    def learn(self, work):
        self.rows = list(read_pairs(work.pairs, None, options()))
        self.engine.learn([row.source for row in self.rows], [row.target for row in self.rows])
        self.engine.revisit()
        return len(self.rows)

    def translate(self, work):
        threads = len(os.sched_getaffinity(0))
        self.translations = self.engine.translator.translate(read_lines(work.text), threads=threads)
        return len(self.translations)

    def edit(self, work):
        for source, target in work.edits:
            self.engine.learn([source], [target], Origin.EDIT)
        return len(work.edits)

    def export(self, work):
        """With the command's columns."""
        pairs = (
            Pair(sentence_id_for(row.source), row.source, row.target, "corpus", f"1.{number}")
            for number, row in enumerate(self.rows)
        )
        return write_pairs(work.exported, None, map(asdict, pairs), Pair.__struct_fields__)

    def add(self, work):
        return len(self.pool.add([row.text for row in read_sentences(work.pool, options())]))

    def select(self, work):
        return len(self.pool.select(sentences=work.sizes.picks))

    def submit(self, work):
        """Like the command, it goes on to learn the picks."""
        picks, engine = self.pick(work), Engine(*LANGUAGES)
        engine.learn(list(picks), list(picks.values()), Origin.CROWD)
        engine.revisit()
        return len(self.panel)

    def pick(self, work):
        self.panel, answers = Panel(), list(read_answers(work.answers, options()))
        for row in answers:
            self.panel.learn(row.source, row.source, row.worker, row.translation)
        self.panel.refresh()
        sources = dict.fromkeys(row.source for row in answers)
        return {source: best.text for source in sources if (best := self.panel.best(source))}

    def rate(self, work):
        """Like the command, it goes on to fit the scores."""
        self.board.learn(list(read_ratings(work.ratings, options())))
        assert self.board.outcome().systems
        return len(self.board)

    def report(self, work):
        outcome = Scoreboard.from_state(self.board.state()).outcome()
        assert outcome.raters and outcome.curves
        return sum(system.ratings for system in outcome.systems)


class Commands:
    """A new process for each command: embedded, or with `--broker` among `place`."""

    def __init__(self, data, *place):
        self.data, self.place = data, place
        for project in PROJECTS:
            self.run(project, "init", *LANGUAGES)
        self.run("ratings", "campaign", "create", CAMPAIGN)

    def run(self, project, *words, text=""):
        words = command(self.data, *self.place, "--project", project, *words)
        done = subprocess.run(words, input=text, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{words}: {done.stderr}")
        return done.stdout

    def _field(self, name, project, *words):
        return json.loads(self.run(project, *words, "--json"))[name]

    def learn(self, work):
        return self._field("rows", "engine", "learn", work.pairs)

    def translate(self, work):
        return self.run("engine", "translate", work.text).count("\n")

    def edit(self, work):
        return len([self.run("engine", "edit", *pair) for pair in work.edits[:COMMAND_EDITS]])

    def export(self, work):
        self.run("engine", "export", work.exported)
        return exported_rows(work)

    def add(self, work):
        return self._field("rows", "pool", "add", work.pool)

    def select(self, work):
        return self.run("pool", "select", "--sentences", work.sizes.picks).count("\n")

    def submit(self, work):
        return self._field("rows", "crowd", "submit", work.answers)

    def rate(self, work):
        return self._field("rows", "ratings", "campaign", "import", CAMPAIGN, work.ratings)

    def report(self, work):
        return self._field("ratings", "ratings", "campaign", "report", CAMPAIGN)


class Server:
    """One client of a running `crowdmt serve`."""

    def __init__(self, process, http):
        self.process, self.http = process, http

    def ask(self, method, project, path, **request):
        response = self.http.request(method, f"/api/projects/{project}/{path}", **request)
        if response.is_error:
            raise RuntimeError(f"{path}: {response.text}")
        return response

    def _upload(self, project, path, file, **query):
        request = {"content": file.read_bytes(), "params": {"name": file.name, **query}}
        return self.ask("POST", project, path, **request).json()["rows"]

    def translations(self, lines):
        return self.ask("POST", "engine", "translate", json={"texts": lines}).json()["translations"]

    def send_edit(self, source, target):
        return self.ask("POST", "engine", "edits", json={"source": source, "target": target})

    def learn(self, work):
        return self._upload("engine", "uploads/memory", work.pairs)

    def translate(self, work):
        starts = range(0, len(work.lines), REQUEST_LINES)
        return sum(len(self.translations(work.lines[at : at + REQUEST_LINES])) for at in starts)

    def edit(self, work):
        return len([self.send_edit(*pair) for pair in work.edits])

    def export(self, work):
        work.exported.write_bytes(self.ask("GET", "engine", "export").content)
        return exported_rows(work)

    def add(self, work):
        return self._upload("pool", "uploads/pool", work.pool)

    def select(self, work):
        wanted = {"sentences": work.sizes.picks}
        return self.ask("POST", "pool", "select", json=wanted).json()["sentences"]

    def submit(self, work):
        return self._upload("crowd", "uploads/answers", work.answers)

    def rate(self, work):
        return self._upload("ratings", "campaigns/ratings", work.ratings, campaign=CAMPAIGN)

    def report(self, work):
        query = {"campaign": CAMPAIGN}
        return self.ask("GET", "ratings", "campaigns/report", params=query).json()["ratings"]


@contextmanager
def serving(data):
    """A server of the projects that `Commands` made there, once it translates."""
    creating = command(data, "key", "create", "--role", "admin")
    headers = {"Authorization": f"Bearer {subprocess.check_output(creating, text=True).strip()}"}
    with subprocess.Popen(
        command(data, "serve", "--port", 0), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            address = f"http://{urlsplit(process.stdout.readline()).netloc}"
            with httpx.Client(base_url=address, headers=headers, timeout=None) as http:
                server = Server(process, http)
                server.translations(["Hola."])
                yield server
        finally:
            process.terminate()
