"""The manual's recipe for HTTPS, on a real proxy on loopback."""

import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from harness import eventually

MANUAL = Path(__file__).parents[3] / "docs" / "web.md"
# Caddy signs its own certificate, and touches nothing outside the test's directory and port.
CONFINED = """{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    servers {
        protocols h1 h2
    }
}
"""

pytestmark = pytest.mark.skipif(not shutil.which("caddy"), reason="this needs `caddy` on the PATH")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def proxy(home, port, upstream):
    [recipe] = re.findall(r"```caddyfile\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    recipe = recipe.replace("mt.example.org {", f"localhost:{port} {{\n    bind 127.0.0.1")
    (home / "Caddyfile").write_text(CONFINED + recipe.replace(":8000", f":{upstream}"))
    places = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(home))
    with subprocess.Popen(["caddy", "run"], cwd=home, env=os.environ | places) as process:
        try:
            eventually(lambda: process.poll() is not None or any(home.rglob("localhost.crt")))
            [root] = home.rglob("root.crt")
            yield ssl.create_default_context(cafile=root)
        finally:
            process.kill()


def test_signing_in_links_uploads_and_the_live_page_work_through_it(crowdmt, project, tmp_path):
    port, upstream = free_port(), free_port()
    public = f"https://localhost:{port}"
    with (
        crowdmt.serving("--port", upstream, "--public-url", public) as server,
        proxy(tmp_path, port, upstream) as trust,
        httpx.Client(base_url=public, verify=trust, timeout=120, trust_env=False) as http,
    ):

        def is_up():
            with suppress(httpx.ConnectError):
                return http.get("/health").is_success

        eventually(is_up)
        assert server.link.startswith(f"{public}/sign-in?")
        signed_in = http.get(server.link, follow_redirects=True)
        assert (signed_in.status_code, signed_in.url) == (200, f"{public}/")
        assert "; Secure" in signed_in.history[0].headers["set-cookie"]

        http.headers["X-Crowdmt-Page"] = "1"
        assert http.post("/api/keys", json={"role": "reader"}).json()["link"].startswith(public)
        with http.stream("GET", "/p/es-en/live") as live:
            pushed = (line for line in live.iter_lines() if line.startswith("data:"))
            assert "of 0 sentences" in next(pushed)
            http.post("/api/projects/es-en/uploads/pool?name=a.txt", content="Buenos días.\n")
            assert any("of 1 sentence" in line for line in pushed)
