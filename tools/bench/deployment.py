"""Starts Saccade, and cameras for it, as local processes that end with the benchmark."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from measuring import Launcher

PATIENCE_S = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Deployment(ExitStack):
    """Processes that keep all their files in one folder, and are stopped in reverse order."""

    def __init__(self, launcher: Launcher, folder: Path) -> None:
        super().__init__()
        self.launcher = launcher
        self.folder = folder
        self.out = folder / "out"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        # Those of the processes that are Saccade's.
        self.pids: dict[str, int] = {}

    def start(self, name: str, command: Sequence[str]) -> int:
        log = self.enter_context((self.folder / f"{name}.log").open("wb"))
        environment = {**os.environ, "TMPDIR": str(self.folder)}
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        self.callback(process.wait)
        self.callback(process.terminate)
        self.processes[name] = process
        return process.pid

    def wait_for(self, what: str, done: Callable[[], bool], interval_s: float = 0.05) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not done():
            for name, process in self.processes.items():
                if process.poll() is not None:
                    log = (self.folder / f"{name}.log").read_text()
                    raise SystemExit(f"{name} ended before {what}:\n{log}")
            if time.monotonic() > deadline:
                raise SystemExit(f"waited {PATIENCE_S} s for {what}")
            time.sleep(interval_s)

    def start_saccade(
        self, source: Sequence[object], output: Sequence[object], separate: bool
    ) -> None:
        """Starts `saccade run`, or a process for each service, with default options but these."""
        viewer = ["--viewer", free_port()]
        output = [*output, "--out", self.out, *viewer]
        if not separate:
            self.start_service("run", "run", *source, *output, *self.launcher.model)
            return
        port = free_port()
        cluster = ["--bootstrap", f"127.0.0.1:{port}"]
        self.start_service("broker", "broker", "--port", port, "--data", self.folder / "broker")
        self.wait_for("the broker listened", lambda: listens(port))
        state = ["--state", self.folder / "state"]
        self.start_service("processor", "process", *cluster, *state, *self.launcher.model)
        self.start_service("sink", "sink", *cluster, *output)
        self.start_service("ingest", "ingest", *cluster, *source)

    def start_service(self, name: str, *arguments: object) -> None:
        self.pids[name] = self.start(name, self.launcher.command(*arguments))

    def start_cameras(self, video: Path, count: int) -> list[str]:
        """Serves a video in a loop as so many RTSP cameras, and returns their addresses."""
        port = free_port()
        settings = self.folder / "mediamtx.yml"
        settings.write_text(
            f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n"
            "rtmp: false\nhls: false\nwebrtc: false\nsrt: false\npaths:\n  all_others:\n"
        )
        self.start("mediamtx", ["mediamtx", str(settings)])
        self.wait_for("MediaMTX listened", lambda: listens(port))
        addresses = [f"rtsp://127.0.0.1:{port}/{number}" for number in range(count)]
        for number, address in enumerate(addresses):
            play = ["-re", "-stream_loop", "-1", "-i", str(video), "-an", "-c", "copy"]
            send = ["-f", "rtsp", "-rtsp_transport", "tcp", address]
            self.start(f"camera-{number}", ["ffmpeg", "-nostdin", "-v", "error", *play, *send])
            # Real cameras do not send their key frames together.
            time.sleep(0.17)
        return addresses
