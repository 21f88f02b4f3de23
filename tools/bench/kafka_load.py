"""Plays JPEG files as live cameras to a running processor, and times each mask's return."""

import argparse
import json
import threading
import time
import uuid
from collections import Counter
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition


def quantiles(values: list[float]) -> str:
    ordered = sorted(values)
    return ", ".join(f"p{p} {ordered[len(ordered) * p // 100]:.0f}" for p in (50, 95, 99))


def play(options: argparse.Namespace, run: str, sent: dict[tuple[str, int], float]) -> None:
    images = [file.read_bytes() for file in sorted(options.frames.glob("*.jpg"))]
    settings = {"bootstrap.servers": options.bootstrap, "socket.nagle.disable": True}
    producer = Producer(settings | {"linger.ms": 0})
    started = time.monotonic()
    for tick in range(round(options.seconds * options.rate * options.cameras)):
        frame, camera = divmod(tick, options.cameras)
        time.sleep(max(0, started + tick / options.rate / options.cameras - time.monotonic()))
        sent[f"camera-{camera}", frame] = time.monotonic()
        producer.produce(
            "saccade.frames",
            images[frame % len(images)],
            f"camera-{camera}",
            headers={"run": run, "frame": str(frame), "live": "true"},
            timestamp=round(1000 * (time.time() + options.clock_error)),
        )
        producer.poll(0)
    producer.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path, help="a folder of .jpg files")
    parser.add_argument("--bootstrap", default="127.0.0.1:9092")
    parser.add_argument("--cameras", type=int, default=1)
    parser.add_argument("--rate", type=float, default=15, help="frames a second, for each camera")
    parser.add_argument("--seconds", type=float, default=40, help="the first third is not counted")
    parser.add_argument("--clock-error", type=float, default=0, help="in seconds")
    options = parser.parse_args()
    run = uuid.uuid4().hex

    settings = {"bootstrap.servers": options.bootstrap, "socket.nagle.disable": True}
    consumer = Consumer(settings | {"group.id": run, "enable.auto.commit": False})
    known = consumer.list_topics(timeout=10).topics
    topics = ("saccade.masks", "saccade.timings")
    consumer.assign([TopicPartition(t, p, -1) for t in topics for p in known[t].partitions])
    consumer.poll(1)

    sent: dict[tuple[str, int], float] = {}
    returned: dict[tuple[str, int], float] = {}
    worked: dict[tuple[str, int], float] = {}
    player = threading.Thread(target=play, args=(options, run, sent))
    player.start()
    while (record := consumer.poll(2)) is not None or player.is_alive():
        headers = dict(record.headers() or []) if record is not None else {}
        if record is None or headers.get("run") != run.encode():
            continue
        key = (record.key() or b"").decode(), int(headers["frame"] or 0)
        if record.topic() == "saccade.masks":
            returned[key] = 1000 * (time.monotonic() - sent[key])
        else:
            worked[key] = json.loads(record.value() or b"")["total_ms"]

    counted = [key for key in returned if key[1] >= options.seconds * options.rate / 3]
    masks = Counter(camera for camera, _ in counted)
    print(f"{len(sent)} frames, {len(worked)} timings, {len(returned)} masks")
    print(f"masks of each of {len(masks)} cameras: {min(masks.values())} to {max(masks.values())}")
    print("publish to mask read, ms:", quantiles([returned[key] for key in counted]))
    print("of which not total_ms:", quantiles([returned[key] - worked[key] for key in counted]))


if __name__ == "__main__":
    main()
