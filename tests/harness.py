"""Drives crowdmt from outside, as users do."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import urlsplit

import httpx


class Server(httpx.Client):
    """A running server's client. `link` is what it printed, and `process` the server itself."""

    @cached_property
    def admin_key(self):
        if "once=" in self.link:
            return httpx.get(self.link, timeout=300).cookies["crowdmt_key"]
        return self.commands("key", "create", "--role", "admin").strip()

    @property
    def sign_in(self):
        return str(self.base_url.join(f"/sign-in?api_key={self.admin_key}"))


class Commands:
    """Runs `crowdmt` in new processes, on one data directory and maybe a broker."""

    def __init__(self, data, broker=None):
        self.data = data
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("CROWDMT_")}
        self.environment["CROWDMT_DATA"] = str(data)
        if broker:
            self.environment["CROWDMT_BROKER"] = broker

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "crowdmt_streams", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, encoding="utf-8", **options)

    def run(self, *arguments, input=""):
        pipe = subprocess.PIPE
        with self.start(*arguments, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            output, errors = process.communicate(input)
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def __call__(self, *arguments, input=""):
        """The standard output of a command that must succeed."""
        result = self.run(*arguments, input=input)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def error(self, *arguments, input=""):
        """The message of a command that must fail."""
        result = self.run(*arguments, input=input)
        assert result.returncode != 0, result.stdout
        return result.stderr

    @contextmanager
    def serving(self, *arguments):
        with self.start("serve", "--port", 0, *arguments, stdout=subprocess.PIPE) as process:
            try:
                link = process.stdout.readline().strip()
                parts = urlsplit(link)
                with Server(base_url=f"http://{parts.netloc}", timeout=300) as client:
                    client.link, client.process, client.commands = link, process, self
                    yield client
            finally:
                process.terminate()


def eventually(condition, seconds=120):
    """The first true value of `condition()`. The limit only stops a hang; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
