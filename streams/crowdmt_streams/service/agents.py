"""Running agents on Kafka."""

import threading
from collections.abc import Callable, Sequence

from crowdmt.errors import InputError
from crowdmt_streams.runtime.background import working_in_background
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.kafka.agents import WATCH_SECONDS, Agents
from crowdmt_streams.runtime.kafka.runtime import KafkaRuntime
from crowdmt_streams.runtime.metrics import monitoring
from crowdmt_streams.topology import ROLES


def run(
    runtime: Runtime,
    names: Sequence[str],
    stopping: threading.Event,
    monitor_at: tuple[str, int] | None = None,
    on_ready: Callable[[], None] = lambda: None,
) -> None:
    """Work until `stopping` is set, or raise when an agent dies."""
    if not isinstance(runtime, KafkaRuntime):
        raise InputError("agents run on Kafka: give --broker. Without one, commands do their work")
    roles = [ROLES[name] for name in names if name in ROLES]
    # A translator owns nothing: every copy follows every project.
    agents = Agents(runtime, [name for name in names if name not in ROLES or ROLES[name].emits])
    connection = runtime.connection
    with (
        monitoring(
            runtime, monitor_at, agents.are_ready, lambda: connection.run(agents.input_lag())
        ),
        working_in_background(runtime, roles),
    ):
        try:
            connection.run(agents.start())
            announced = False
            while not stopping.wait(WATCH_SECONDS):
                agents.check()
                if not announced and agents.are_ready():
                    announced = True
                    on_ready()
        finally:
            connection.run(agents.stop())
