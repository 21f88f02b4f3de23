"""The CPU time of Saccade's services, from Linux's /proc."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

TICK_MS = 1000 / os.sysconf("SC_CLK_TCK")

# For the threads of `saccade run`, by the first 15 characters of their names, which Linux keeps.
SERVICE_BY_THREAD = {
    "ingest": r"saccade-(ingest|receive)",
    "processor": r"saccade-(proc|infer)|rocksdb",
    "sink": r"saccade-(sink|viewer)|HTTP-",
    "Kafka clients": r"kafka-(prod|admin|coordinat)",
    "broker": r"data-plane|kafka-|group-coord|TxnMarker|transaction-|Expiration|executor-"
    r"|broker-|controller-|quorum-|raft-|Throttled|SensorExp|metrics-|share-|Add|Persister",
}
# Garbage collection, compilation and threads that have ended.
REST = "JVM"


def name_and_cpu_ms(stat_file: Path) -> tuple[str, float]:
    text = stat_file.read_text()
    name, fields = text[text.index("(") + 1 :].rsplit(")", 1)
    user, system = fields.split()[11:13]
    return name, (int(user) + int(system)) * TICK_MS


def by_thread_name(pid: int) -> dict[str, float]:
    """Splits the CPU milliseconds of one process that runs all the services."""
    totals = dict.fromkeys(SERVICE_BY_THREAD, 0.0)
    for thread in Path(f"/proc/{pid}/task").iterdir():
        try:
            name, cpu_ms = name_and_cpu_ms(thread / "stat")
        except (FileNotFoundError, ProcessLookupError):
            continue
        for service, pattern in SERVICE_BY_THREAD.items():
            if re.match(pattern, name):
                totals[service] += cpu_ms
                break
    totals[REST] = name_and_cpu_ms(Path(f"/proc/{pid}/stat"))[1] - sum(totals.values())
    return totals


def cpu_ms(pids: Mapping[str, int]) -> dict[str, float]:
    """CPU milliseconds so far for each service, given each one's process or only that of `run`.

    A process that has ended is left out.
    """
    totals: dict[str, float] = {}
    for name, pid in pids.items():
        with suppress(FileNotFoundError, ProcessLookupError):
            stat_file = Path(f"/proc/{pid}/stat")
            totals |= (
                by_thread_name(pid) if name == "run" else {name: name_and_cpu_ms(stat_file)[1]}
            )
    return totals


def topic_bytes(broker_folder: Path) -> Counter[str]:
    """The size of each topic's log under a folder, Kafka's own topics included."""
    sizes: Counter[str] = Counter()
    with suppress(FileNotFoundError):
        for segment in broker_folder.glob("**/[0-9]*.log"):
            topic = re.fullmatch(r"(.+)-\d+", segment.parent.name)
            if topic and (segment.parent / "leader-epoch-checkpoint").exists():
                sizes[topic[1]] += segment.stat().st_size
    return sizes
