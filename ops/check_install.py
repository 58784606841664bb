"""Installs crowdmt from a wheel into a clean environment, and runs the demo there, pages and all.

    python ops/check_install.py [SOURCE]

SOURCE is what pip takes, such as git+file:///path; by default this checkout, built as a wheel.
Needs uv, which is among the test tools.
"""

import html
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from urllib.parse import urljoin, urlsplit

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r'(?:href|src)="(/(?:static/|p/|keys)[^"#]*)')


def visit_pages(sign_in: str) -> int:
    """Follow links to pages and their files; urllib raises at the first that fails."""
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    links, paths = [sign_in], set()
    for link in links:
        with browser.open(urljoin(sign_in, link)) as page:
            if page.headers.get_content_type() == "text/html":
                for found in map(html.unescape, LINK.findall(page.read().decode())):
                    if (path := urlsplit(found).path) not in paths:
                        paths.add(path)
                        links.append(found)
    return len(links)


def main() -> None:
    [source] = sys.argv[1:] or [ROOT]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHONPATH", "CROWDMT_"))
    }
    with tempfile.TemporaryDirectory() as folder:
        there = {"cwd": folder, "env": environment, "text": True}
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, "env"], check=True, **there)
        pinned = ["--constraint", ROOT / "constraints.txt", "--reinstall-package", "crowdmt"]
        installing = ["uv", "pip", "install", "-q", "--python", "env", *pinned, source]
        subprocess.run(installing, check=True, **there)
        demo = [Path(folder, "env", "bin", "crowdmt"), "demo", "--port", "0"]
        with subprocess.Popen(demo, stdout=subprocess.PIPE, **there) as process:
            try:
                link = next((line for line in process.stdout if line.startswith("http")), None)
                if link is None:
                    sys.exit("The demo failed; the cause is above.")
                print(f"The demo ran, and served {visit_pages(link.strip())} pages and files.")
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
