"""The other side of RosTest: writes recordings with mcap and rosbags, and reads ours."""

import sys
from pathlib import Path

import numpy as np
from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType, Writer
from PIL import Image
from rosbags import rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
RAW = "sensor_msgs/msg/Image"
PACKED = "sensor_msgs/msg/CompressedImage"
TOPICS = {"/raw": RAW, "/packed/compressed": PACKED, "/depth": RAW}
SECONDS, NANOSECONDS = 1_700_000_000, 123_456_789


def messages(images):
    for index, file in enumerate(sorted(images.iterdir())):
        stamp = STORE.types["builtin_interfaces/msg/Time"](SECONDS + index, NANOSECONDS)
        header = STORE.types["std_msgs/msg/Header"](stamp, "optical")
        rgb = np.array(Image.open(file))
        height, width = rgb.shape[:2]
        padded = np.pad(rgb.reshape(height, -1), ((0, 0), (0, 7)))
        contents = (
            (header, height, width, "rgb8", 0, padded.shape[1], padded.ravel()),
            # The format is wrong on purpose, as it often is.
            (header, "rgb8; jpeg compressed bgr8", np.fromfile(file, np.uint8)),
            (header, 1, 1, "32FC1", 0, 4, np.zeros(4, np.uint8)),
        )
        for (topic, kind), fields in zip(TOPICS.items(), contents, strict=True):
            yield topic, index + 1, bytes(STORE.serialize_cdr(STORE.types[kind](*fields), kind))


def write(images, folder):
    bare = {"use_chunking": False, "use_statistics": False, "use_summary_offsets": False}
    bare |= {"index_types": IndexType.NONE, "repeat_channels": False, "repeat_schemas": False}
    variants = {kind.name.lower(): {"compression": kind} for kind in CompressionType}
    for name, options in (variants | {"no-summary": bare}).items():
        with open(folder / f"{name}.mcap", "wb") as file:
            writer = Writer(file, **options)
            writer.start("ros2")
            channels = {
                topic: writer.register_channel(
                    topic, "cdr", writer.register_schema(kind, "ros2msg", b"")
                )
                for topic, kind in TOPICS.items()
            }
            for topic, time, data in messages(images):
                writer.add_message(channels[topic], time, data, time)
            writer.finish()
    plugin = rosbag2.StoragePlugin.MCAP
    with rosbag2.Writer(folder / "bag", version=9, storage_plugin=plugin) as bag:
        links = {name: bag.add_connection(name, TOPICS[name], typestore=STORE) for name in TOPICS}
        for topic, time, data in messages(images):
            bag.write(links[topic], time, data)


def check(recording, masks):
    with open(recording, "rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_summary().chunk_indexes
        assert reader.get_summary().statistics.message_count == len(list(reader.iter_messages()))
    found = {}
    with AnyReader([recording]) as reader:
        for link, _, data in reader.messages():
            found.setdefault(link.topic, []).append(reader.deserialize(data, link.msgtype))
    (labels,) = found["/saccade/raw/label_info"]
    assert (labels.class_map[3].class_id, labels.class_map[3].class_name) == (3, "road")
    frames = (
        found[f"/saccade/raw/{name}"] for name in ("mask", "confidence", "overlay/compressed")
    )
    for index, (mask, confidence, overlay) in enumerate(zip(*frames, strict=True)):
        expected = np.array(Image.open(masks / f"{index:06}.png"))
        assert np.array_equal(mask.data.reshape(mask.height, mask.step), expected)
        assert mask.encoding == confidence.encoding == "mono8"
        assert confidence.data.size == expected.size
        assert bytes(overlay.data[:2]) == b"\xff\xd8"
        for message in (mask, confidence, overlay):
            stamp = message.header.stamp
            assert (stamp.sec, stamp.nanosec) == (SECONDS + index, NANOSECONDS)
            assert message.header.frame_id == "optical"
    print(len(found["/saccade/raw/mask"]), "masks match")


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](*map(Path, sys.argv[2:]))
