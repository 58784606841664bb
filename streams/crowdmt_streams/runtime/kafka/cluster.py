"""Where the cluster is, how to sign in to it, and the topics that crowdmt keeps there."""

import os
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import NoError, TopicAlreadyExistsError, for_code

from crowdmt.errors import CrowdmtError, InputError
from crowdmt_streams.topology import PUBLIC_INPUTS, PUBLIC_OUTPUTS

COMMANDS = "commands"
JOURNAL = "journal"
MARKS = "marks"
REGISTRY = "registry"
REJECTED = "rejected"
INPUTS = (*PUBLIC_INPUTS, COMMANDS)

HOUR_MS = 60 * 60 * 1000
FOR_EVER = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
FOR_A_WEEK = {"cleanup.policy": "delete", "retention.ms": str(7 * 24 * HOUR_MS)}
# Only closed segments are compacted, so these bound how long an erased value survives.
COMPACTED = {
    "cleanup.policy": "compact",
    "segment.ms": str(HOUR_MS),
    "max.compaction.lag.ms": str(HOUR_MS),
}
TOPICS = {
    **dict.fromkeys((*INPUTS, *PUBLIC_OUTPUTS, REJECTED), FOR_A_WEEK),
    MARKS: COMPACTED | {"segment.bytes": str(1024 * 1024)},
    REGISTRY: COMPACTED,
    JOURNAL: FOR_EVER,
}
REPLICAS = 3
PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")


@dataclass(frozen=True)
class Cluster:
    """Each field but the first is read from `CROWDMT_KAFKA_` and its name in capitals."""

    brokers: str
    prefix: str = ""
    partitions: str = "4"
    protocol: str = ""
    mechanism: str = "PLAIN"
    username: str = ""
    password: str = field(default="", repr=False)
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    session_seconds: str = "10"

    @classmethod
    def from_environment(cls, brokers: str, environment: Mapping[str, str] = os.environ) -> Self:
        given = {
            name: value
            for name in list(cls.__dataclass_fields__)[1:]
            if (value := environment.get(f"CROWDMT_KAFKA_{name.upper()}"))
        }
        return cls(brokers, **given)

    def __post_init__(self) -> None:
        for address in self.addresses:
            if not address.rpartition(":")[2].isdecimal() or "/" in address or ":" not in address:
                raise InputError(f"give the broker as HOST:PORT, not {address!r}")
        for name, choices in (("protocol", ("", *PROTOCOLS)), ("mechanism", MECHANISMS)):
            if getattr(self, name).upper() not in choices:
                allowed = ", ".join(filter(None, choices))
                raise InputError(f"CROWDMT_KAFKA_{name.upper()} must be one of {allowed}")
        for name in ("partitions", "session_seconds"):
            if not getattr(self, name).isdecimal() or int(getattr(self, name)) < 1:
                raise InputError(f"CROWDMT_KAFKA_{name.upper()} must be a positive whole number")
        if self.security_protocol.startswith("SASL") and not (self.username and self.password):
            raise InputError("SASL needs CROWDMT_KAFKA_USERNAME and CROWDMT_KAFKA_PASSWORD")

    @property
    def addresses(self) -> list[str]:
        return [address.strip() for address in self.brokers.split(",")]

    @property
    def security_protocol(self) -> str:
        """A password travels encrypted unless the protocol is named and says otherwise."""
        implied = "SSL" if self.ca_file or self.cert_file else "PLAINTEXT"
        return self.protocol.upper() or ("SASL_SSL" if self.username else implied)

    @cached_property
    def ssl_context(self) -> ssl.SSLContext | None:
        if not self.security_protocol.endswith("SSL"):
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca_file or None)
            if self.cert_file:
                context.load_cert_chain(self.cert_file, self.key_file or None)
        except OSError as error:
            files = ", ".join(filter(None, (self.ca_file, self.cert_file, self.key_file)))
            raise InputError(f"cannot load the TLS files {files}: {error}") from None
        return context

    @property
    def client_options(self) -> dict[str, Any]:
        return {
            "bootstrap_servers": self.addresses,
            "client_id": "crowdmt",
            "security_protocol": self.security_protocol,
            "ssl_context": self.ssl_context,
            "sasl_mechanism": self.mechanism.upper(),
            "sasl_plain_username": self.username or None,
            "sasl_plain_password": self.password or None,
        }

    def topic(self, name: str) -> str:
        return self.prefix + name

    def group(self, agent: str) -> str:
        return f"{self.prefix}crowdmt-{agent}"


async def create_topics(cluster: Cluster, admin: AIOKafkaAdminClient) -> None:
    """Create whichever topics are missing, and refuse existing ones that would lose events."""
    existing = await _partition_counts(cluster, admin)
    partitions = existing.get(JOURNAL, int(cluster.partitions))
    replicas = min(REPLICAS, len((await admin.describe_cluster())["brokers"]))
    durability = {"min.insync.replicas": str(max(1, replicas - 1))}
    if replicas == 1:
        durability["flush.messages"] = "1"
    missing = [
        NewTopic(
            cluster.topic(name),
            1 if name in (REGISTRY, REJECTED) else partitions,
            replicas,
            topic_configs=config | durability,
        )
        for name, config in TOPICS.items()
        if name not in existing
    ]
    for name, code, message in (await admin.create_topics(missing)).topic_errors if missing else ():
        if for_code(code) not in (NoError, TopicAlreadyExistsError):
            raise CrowdmtError(f"cannot create the topic {name}: {message or for_code(code)}")
    for name in (*INPUTS, *PUBLIC_OUTPUTS, MARKS):
        if existing.get(name, partitions) != partitions:
            raise CrowdmtError(
                f"the topic {cluster.topic(name)} has {existing[name]} partitions and the journal "
                f"has {partitions}; make them equal, or set CROWDMT_KAFKA_PREFIX to keep apart"
            )
    for name, needed in ((JOURNAL, FOR_EVER), (REGISTRY, {"cleanup.policy": "compact"})):
        if name in existing:
            await _check_config(admin, cluster.topic(name), needed)


async def _partition_counts(cluster: Cluster, admin: AIOKafkaAdminClient) -> dict[str, int]:
    # Asking for all topics, since asking for one by name may create it with unsafe defaults.
    counts = {each["topic"]: len(each["partitions"]) for each in await admin.describe_topics()}
    return {name: counts[cluster.topic(name)] for name in TOPICS if cluster.topic(name) in counts}


async def _check_config(admin: AIOKafkaAdminClient, topic: str, needed: dict[str, str]) -> None:
    [response] = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
    for name, value, *_ in response.resources[0][-1]:
        if needed.get(name, value) != value:
            raise CrowdmtError(
                f"the topic {topic} has {name}={value}, which would lose data; "
                f"set it to {needed[name]}"
            )
