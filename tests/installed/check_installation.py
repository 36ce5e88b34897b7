"""Run by an installed kibitz, outside the checkout: it has every file, and serves its page."""

import subprocess
import sys
from pathlib import Path

import httpx
from demo import scratch_service

import kibitz

installed = Path(kibitz.__file__).parent
assert "site-packages" in installed.parts, installed

listing = ["git", "-C", sys.argv[1], "ls-files", "core", "prompts", "service"]
tracked = subprocess.check_output(listing, text=True).splitlines()
missing = [name for name in tracked if not (installed / name).exists()]
assert not missing, missing

with scratch_service() as url:
    assert "<title>kibitz" in httpx.get(url).raise_for_status().text
