"""The files that operators use. No Docker engine is needed: the services run as processes."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml

from broker import Broker, free_port
from harness import Commands, eventually

ROOT = Path(__file__).parents[3]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def tool(name):
    if not shutil.which(name):
        pytest.skip(f"this check needs `{name}` on the PATH")
    return name


def test_the_compose_file_is_valid_and_safe():
    for service in SERVICES.values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
        assert service["volumes"] and service["healthcheck"]
        assert not [name for name in service["environment"] if re.search("PASS|SECRET|KEY", name)]
    subprocess.run([tool("docker-compose"), "config", "--quiet"], cwd=ROOT, check=True)


def test_prometheus_takes_the_alerts_and_the_dashboards_queries(tmp_path):
    monitoring = ROOT / "ops" / "monitoring"
    panels = json.loads((monitoring / "grafana.json").read_text())["panels"]
    rules = [
        {"record": f"panel_{panel['id']}", "expr": target["expr"].replace("$__rate_interval", "1m")}
        for panel in panels
        for target in panel["targets"]
    ]
    (tmp_path / "panels.yml").write_text(yaml.dump({"groups": [{"name": "a", "rules": rules}]}))
    subprocess.run([tool("promtool"), "check", "config", monitoring / "prometheus.yml"], check=True)
    subprocess.run(["promtool", "check", "rules", tmp_path / "panels.yml"], check=True)


def test_the_event_reference_is_current():
    for path, text in runpy.run_path(str(ROOT / "ops" / "event_reference.py"))["files"]().items():
        assert path.read_text("utf-8") == text, "run ops/event_reference.py"


def test_the_compose_commands_make_a_working_system(java, tmp_path):
    shared_ports = {port: str(free_port()) for port in ("19092", "9092", "9093", "8000")}

    def on_this_machine(text, ports):
        text = re.sub(r"0\.0\.0\.0|localhost|broker(?=:)", "127.0.0.1", text)
        return re.sub(r"\d{4,}", lambda number: ports.get(number[0], number[0]), text)

    settings = {
        name.removeprefix("KAFKA_").lower().replace("_", "."): on_this_machine(value, shared_ports)
        for name, value in SERVICES["broker"]["environment"].items()
        if name != "KAFKA_LOG_DIRS"
    }
    broker = Broker(tmp_path / "broker", int(shared_ports["9092"]), settings)
    broker.start()
    processes, monitors = [], []
    try:
        for name in ("agents", "web"):
            service, ports = SERVICES[name], shared_ports | {"9400": str(free_port())}
            address = on_this_machine(service["environment"]["CROWDMT_BROKER"], ports)
            command = [on_this_machine(part, ports) for part in service["command"]]
            processes.append(Commands(tmp_path / name, address).start(*command))
            check = [
                sys.executable,
                "-c",
                on_this_machine(service["healthcheck"]["test"][-1], ports),
            ]
            eventually(
                lambda check=check: not subprocess.run(check, capture_output=True).returncode
            )
            monitors.append(f"http://127.0.0.1:{ports['9400']}/metrics")
        host = Commands(tmp_path / "host", broker.address)
        host("init", "es", "en")
        key = host("key", "create", "--role", "editor").strip()
        with httpx.Client(base_url=f"http://127.0.0.1:{shared_ports['8000']}", timeout=300) as web:
            assert web.post("/suggest", json={"q": "hola", "s": "hello", "api_key": key}).is_success
            answer = web.post("/translate", json={"q": "hola", "api_key": key})
        assert answer.json() == {"translatedText": "hello"}

        exposed = "".join(httpx.get(monitor).text for monitor in monitors)
        queries = "".join(path.read_text() for path in (ROOT / "ops" / "monitoring").iterdir())
        assert [name for name in re.findall(r"crowdmt_\w+", queries) if name not in exposed] == []
    finally:
        for process in processes:
            process.kill()
        broker.kill()


def test_a_cluster_with_tls_and_a_password(java, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [tool("openssl"), *request.split(), "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    (tmp_path / "store.pem").write_text(key.read_text() + certificate.read_text())
    broker, secure = Broker(tmp_path / "broker"), f"127.0.0.1:{free_port()}"
    broker.settings["listeners"] += f",SASL_SSL://{secure}"
    broker.settings |= {
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": (
            'org.apache.kafka.common.security.plain.PlainLoginModule required user_lead="right";'
        ),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(tmp_path / "store.pem"),
    }
    broker.start()

    def client(name, password, trusted=certificate):
        commands = Commands(tmp_path / name, secure)
        given = {"USERNAME": "lead", "PASSWORD": password, "CA_FILE": str(trusted)}
        commands.environment |= {f"CROWDMT_KAFKA_{name}": value for name, value in given.items()}
        return commands

    agents = client("agents", "right").start("agent", "sequencer", "learner")
    try:
        lead = client("lead", "right")
        lead("init", "es", "en")
        lead("edit", "hola", "hello")
        assert lead("translate", input="hola\n") == "hello\n"
        refusal = client("guesser", "wrong-password").error("status")
        assert "Authentication" in refusal and "wrong-password" not in refusal
        assert "certificate" in client("doubter", "right", trusted="").error("status")
    finally:
        agents.kill()
        broker.kill()
