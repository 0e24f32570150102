"""Delivers alerts to a real ntfy server, as a notification and as a webhook."""

import json
import shutil
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import JSONObject
from service import find_free_port, run_process, run_service, wait_for_port, wait_until


@pytest.fixture
def ntfy_url(tmp_path: Path) -> Iterator[str]:
    if shutil.which("ntfy") is None:
        pytest.skip("ntfy is not on PATH; conda-forge and ntfy.sh have it")
    port = find_free_port()
    (tmp_path / "ntfy.yml").write_text(f"listen-http: 127.0.0.1:{port}\nvisitor-request-limit-burst: 10000\n")  # for polling
    with run_process("ntfy", "serve", "--config", tmp_path / "ntfy.yml"):
        wait_for_port(port)
        yield f"http://127.0.0.1:{port}"


def poll_messages(topic_url: str) -> list[JSONObject]:
    with urllib.request.urlopen(f"{topic_url}/json?poll=1") as response:
        return [json.loads(line) for line in response]


def test_fall_arrives_at_top_priority(tmp_path: Path, stance_program: Path, ntfy_url: str) -> None:
    settings = f"""
cameras: [{{name: Küche, source: demo, detector: none}}]
notifications: [{{name: Phone, service: ntfy, url: '{ntfy_url}/notification'}}]
webhooks: [{{url: '{ntfy_url}/webhook'}}]
"""
    with run_service(stance_program, tmp_path, settings):
        for topic_url in (f"{ntfy_url}/notification", f"{ntfy_url}/webhook"):
            wait_until(topic_url, lambda url=topic_url: poll_messages(url))
            fall = poll_messages(topic_url)[0]
            assert (fall["title"], fall["priority"], fall["tags"]) == ("Fall: Küche", 5, ["rotating_light"])
            assert fall["message"].startswith("Someone fell in Küche. Time: ")
