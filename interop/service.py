"""Runs stance serve and its peers on loopback."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 180
TOKEN = "interop-test-token"


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(description: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting for {description}"
        time.sleep(0.1)


def wait_for_port(port: int) -> None:
    def is_listening() -> bool:
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    wait_until(f"port {port}", is_listening)


@contextmanager
def run_process(*command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, env=os.environ | {"STANCE_TOKEN": TOKEN, "STANCE_OFFLINE": "1"}) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass
class Service:
    process: subprocess.Popen[bytes]
    port: int

    def get_json(self, path: str) -> Any:
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", headers={"Authorization": f"Bearer {TOKEN}"})
        with urllib.request.urlopen(request) as response:
            return json.load(response)


@contextmanager
def run_service(program: Path, directory: Path, settings: str) -> Iterator[Service]:
    port, settings_path = find_free_port(), directory / "stance.yaml"
    settings_path.write_text(settings, encoding="utf-8")
    with run_process(program, "serve", "--config", settings_path, "--data", directory / "data", "--listen", f"127.0.0.1:{port}") as process:
        wait_for_port(port)
        yield Service(process, port)
