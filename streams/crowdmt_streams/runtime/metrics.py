"""What a long-running process tells Prometheus and its supervisor."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server

from prometheus_client import REGISTRY, Counter, Histogram, disable_created_metrics, make_wsgi_app
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import ThreadingWSGIServer
from prometheus_client.registry import Collector

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.topology import DECIDERS

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 5, 15, 60, 300)
OUTCOMES = ("accepted", "repeat", "rejected", "forwarded")

INPUTS = Counter("crowdmt_inputs", "Events that the sequencer has handled.", ["outcome"])
INPUT_SECONDS = Histogram(
    "crowdmt_input_seconds", "From a batch's oldest input to its commit.", buckets=SECONDS
)
ROUND_SECONDS = Histogram(
    "crowdmt_round_seconds", "One round of an agent's work.", ["agent"], buckets=SECONDS
)
FAILED_ROUNDS = Counter("crowdmt_failed_rounds", "Rounds that failed and will be tried again.")
REQUEST_SECONDS = Histogram(
    "crowdmt_request_seconds", "Until an HTTP answer starts.", ["route", "status"], buckets=SECONDS
)
disable_created_metrics()  # type: ignore[no-untyped-call]
for _outcome in OUTCOMES:
    INPUTS.labels(_outcome)

InputLag = Callable[[], Mapping[tuple[str, int], int]]


def count_inputs(outcomes: Mapping[str, int], seconds: float) -> None:
    for outcome, count in outcomes.items():
        INPUTS.labels(outcome).inc(count)
    INPUT_SECONDS.observe(max(seconds, 0))


class _State(Collector):
    """Read at each scrape, so that it costs nothing between them."""

    def __init__(self, runtime: Runtime, input_lag: InputLag) -> None:
        self._runtime = runtime
        self._input_lag = input_lag

    def describe(self) -> Iterable[Metric]:
        return ()

    def collect(self) -> Iterable[Metric]:
        entries = CounterMetricFamily(
            "crowdmt_entries", "The journal's length.", labels=["project"]
        )
        lag = GaugeMetricFamily("crowdmt_lag", "Entries to answer.", labels=["project", "agent"])
        for project in self._runtime.opened():
            entries.add_metric([project.name], project.journal.end())
            for role in DECIDERS:
                lag.add_metric([project.name, role.name], project.lag(role, project.mark(role)))
        waiting = GaugeMetricFamily(
            "crowdmt_input_lag", "Records to sequence.", labels=["topic", "partition"]
        )
        up = 0
        with suppress(CrowdmtError):
            self._runtime.check()
            up = 1
            for (topic, partition), records in self._input_lag().items():
                waiting.add_metric([topic, str(partition)], records)
        reachable = GaugeMetricFamily("crowdmt_storage_up", "The journal can be reached.", up)
        return entries, lag, waiting, reachable


class _Silent(WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        return None


@contextmanager
def monitoring(
    runtime: Runtime,
    address: tuple[str, int] | None,
    is_ready: Callable[[], bool] = lambda: True,
    input_lag: InputLag = dict,
) -> Iterator[None]:
    """Serve /metrics, /health and /ready on their own port, if there is one."""
    if address is None:
        yield
        return
    exposition = make_wsgi_app()

    def answer(environ: dict[str, Any], start_response: Any) -> Any:
        status, text = "200 OK", "ok"
        if environ["PATH_INFO"] == "/ready":
            try:
                runtime.check()
                if not is_ready():
                    raise CrowdmtError("the agents are starting")
            except CrowdmtError as error:
                status, text = "503 Service Unavailable", str(error)
        elif environ["PATH_INFO"] != "/health":
            return exposition(environ, start_response)
        start_response(status, [("Content-Type", "text/plain; charset=utf-8")])
        return [text.encode()]

    state = _State(runtime, input_lag)
    with make_server(*address, answer, ThreadingWSGIServer, _Silent) as server:
        REGISTRY.register(state)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
            REGISTRY.unregister(state)
