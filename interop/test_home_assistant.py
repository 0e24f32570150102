"""Connects stance serve to Home Assistant's core and MQTT integration through mosquitto.

Home Assistant pins its dependencies, so this file runs in an environment of its own.
"""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from types import MappingProxyType

import pytest
from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components import mqtt
from homeassistant.helpers import entity_registry
from homeassistant.setup import async_setup_component
from service import Service, find_free_port, run_process, run_service, wait_for_port, wait_until

ROOM_ENTITIES = {"occupancy", "fall", "count", "posture", "care"}
CAMERA_ENTITIES = ROOM_ENTITIES | {"online", "alert", "acknowledge"}


@pytest.fixture
def broker_port(tmp_path: Path) -> Iterator[int]:
    port = find_free_port()
    (tmp_path / "mosquitto.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    with run_process("mosquitto", "-c", tmp_path / "mosquitto.conf"):
        wait_for_port(port)
        yield port


async def start_home_assistant(directory: Path, broker_port: int) -> core.HomeAssistant:
    (directory / "configuration.yaml").touch()
    hass = core.HomeAssistant(str(directory))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    # Only the set-up dialog of MQTT needs the web server, which would listen on the network.
    hass.config.components.update({"http", "file_upload"})
    assert await async_setup_component(hass, "homeassistant", {})
    await hass.async_start()
    entry = config_entries.ConfigEntry(
        domain="mqtt", title="broker", source="user", data={"broker": "127.0.0.1", "port": broker_port, "protocol": "5"}, options={},
        version=mqtt.CONFIG_ENTRY_VERSION, minor_version=mqtt.CONFIG_ENTRY_MINOR_VERSION,
        unique_id=None, discovery_keys=MappingProxyType({}), subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    assert entry.state is config_entries.ConfigEntryState.LOADED
    return hass


class Entities:
    """Reads and operates the entities of stance from a thread beside Home Assistant's event loop."""

    def __init__(self, hass: core.HomeAssistant) -> None:
        self.hass = hass
        self.registry = entity_registry.async_get(hass)

    def list_ids(self) -> dict[str, str]:
        """Return the entity IDs by unique ID, without the prefix of the home."""
        return {entry.unique_id.removeprefix("stance_stance_"): entry.entity_id for entry in list(self.registry.entities.values())}

    def get_state(self, name: str) -> str | None:
        state = self.hass.states.get(self.list_ids()[name])
        return state.state if state else None

    def wait_for_state(self, name: str, expected: str) -> None:
        wait_until(f"{name} to be {expected}", lambda: self.get_state(name) == expected)

    def press(self, name: str) -> None:
        self.hass.services.call("button", "press", {"entity_id": self.list_ids()[name]}, blocking=True)


def check_entities(entities: Entities, service: Service) -> None:
    expected = CAMERA_ENTITIES | {f"hall_{name}" for name in CAMERA_ENTITIES} | {f"hall_rug_{name}" for name in ROOM_ENTITIES}
    wait_until("the entities", lambda: set(entities.list_ids()) == expected)
    entities.wait_for_state("hall_care", "up")
    entities.wait_for_state("hall_occupancy", "on")

    def acknowledge_fall() -> bool:
        """On a busy machine the person may get up before the press, so it is repeated for the next fall."""
        if entities.get_state("hall_fall") == "on" and entities.get_state("hall_care") == "on_floor":
            entities.press("hall_acknowledge")
        return bool(service.get_json("/api/events?type=acknowledged"))

    wait_until("a fall and its acknowledgment", acknowledge_fall)
    entities.wait_for_state("hall_fall", "off")

    service.process.kill()  # the broker publishes the last will
    for name in expected:
        entities.wait_for_state(name, "unavailable")


def test_entities_follow_the_service(tmp_path: Path, stance_program: Path, broker_port: int, caplog: pytest.LogCaptureFixture) -> None:
    settings = f"""
cameras: [{{name: Hall, source: demo, detector: none, zones: [{{name: Rug, points: [[0, 0.5], [1, 0.5], [1, 1], [0, 1]]}}]}}]
mqtt: {{broker: '127.0.0.1:{broker_port}'}}
"""

    async def run_scenario() -> None:
        hass = await start_home_assistant(tmp_path, broker_port)
        try:
            with run_service(stance_program, tmp_path, settings) as service:
                await asyncio.to_thread(check_entities, Entities(hass), service)
        finally:
            await hass.async_stop()

    asyncio.run(run_scenario())
    complaints = [r.getMessage() for r in caplog.records if r.levelname in ("WARNING", "ERROR") and ("mqtt" in r.name or "template" in r.name)]
    assert not complaints
