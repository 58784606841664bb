#!/bin/sh
# Rewrites constraints.txt with the newest versions that pyproject.toml allows. Needs uv.
set -eu
cd "$(dirname "$0")/.."
uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
    --no-header --no-annotate --quiet --output-file constraints.txt "$@"
