"""The other side of the ROS tests: writes recordings with other libraries, and reads ours."""

import base64
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, timestamp_pb2
from mcap.reader import NonSeekingReader, make_reader
from mcap.writer import Writer
from rosbags import rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

FRAMES = 30
FIRST_STAMP, PERIOD, HOUR = 1_700_000_000_123_456_789, 100_000_000, 3600 * 10**9
VIDEO = "foxglove_msgs/msg/CompressedVideo"
RAW = "foxglove_msgs/msg/RawImage"
STILL = "foxglove_msgs/msg/CompressedImage"
PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
TF = "tf2_msgs/msg/TFMessage"
FOXGLOVE_HEADER = "builtin_interfaces/Time timestamp\nstring frame_id\n"
STORE = get_typestore(Stores.ROS2_HUMBLE)
for name, definition in {
    VIDEO: FOXGLOVE_HEADER + "uint8[] data\nstring format",
    STILL: FOXGLOVE_HEADER + "uint8[] data\nstring format",
    RAW: FOXGLOVE_HEADER
    + "uint32 width\nuint32 height\nstring encoding\nuint32 step\nuint8[] data",
    PACKET: "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\n"
    "uint8 flags\nbool is_bigendian\nuint8[] data",
    "acme/msg/Wheel": "float32 speed",
}.items():
    STORE.register(get_types_from_msg(definition, name))
# Each type's fields in the order of their numbers.
PROTOBUF_FIELDS = {
    VIDEO: ["timestamp", "frame_id", "data", "format"],
    STILL: ["timestamp", "data", "format", "frame_id"],
    RAW: ["timestamp", "width", "height", "encoding", "step", "data", "frame_id"],
}


def picture(index):
    rows, columns = np.mgrid[:96, :64]
    planes = [4 * columns + 7 * index, 2 * rows, (columns + 2 * index) // 8 % 2 * 255]
    return np.dstack(planes).astype(np.uint8)


def encode(encoder, options, pixels="yuv420p"):
    """Each frame's place in display order and its bytes, in decoding order."""
    context = av.CodecContext.create(encoder, "w")
    context.width, context.height, context.pix_fmt = 64, 96, pixels
    context.time_base, context.options = Fraction(1, 10), options
    packets = []
    for index in range(FRAMES):
        frame = av.VideoFrame.from_ndarray(picture(index), "rgb24").reformat(format=pixels)
        frame.pts = index
        packets += context.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in packets + context.encode(None)]


def make(kind, *fields, **named):
    return STORE.types[kind](*fields, **named)


def stamp_of(index):
    return make("builtin_interfaces/msg/Time", *divmod(FIRST_STAMP + index * PERIOD, 10**9))


def header_of(index):
    return make("std_msgs/msg/Header", stamp_of(index), "optical")


def cdr(kind, index, data, **fields):
    if kind in (PACKET, COMPRESSED):
        fields["header"] = header_of(index)
    else:
        fields |= {"timestamp": stamp_of(index), "frame_id": "optical"}
    if kind == PACKET:
        fields |= {"width": 64, "height": 96, "pts": index, "flags": 0, "is_bigendian": False}
    return bytes(
        STORE.serialize_cdr(make(kind, data=np.frombuffer(data, np.uint8), **fields), kind)
    )


def as_json(_kind, index, data, **fields):
    stamp = stamp_of(index)
    fields |= {"timestamp": {"sec": stamp.sec, "nsec": stamp.nanosec}, "frame_id": "optical"}
    return json.dumps(fields | {"data": base64.b64encode(data).decode()}).encode()


def protobuf(kind, index, data, **fields):
    field = descriptor_pb2.FieldDescriptorProto
    types = {"timestamp": field.TYPE_MESSAGE, "data": field.TYPE_BYTES}
    types |= dict.fromkeys(["width", "height", "step"], field.TYPE_FIXED32)
    file = descriptor_pb2.FileDescriptorProto(name="image.proto", syntax="proto3")
    file.dependency.append(timestamp_pb2.DESCRIPTOR.name)
    described = file.message_type.add(name="Image")
    for number, name in enumerate(PROTOBUF_FIELDS[kind], 1):
        described.field.add(name=name, number=number, type=types.get(name, field.TYPE_STRING))
    described.field[0].type_name = ".google.protobuf.Timestamp"
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(file)
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("Image"))(
        frame_id="optical", data=data, **fields
    )
    message.timestamp.FromNanoseconds(FIRST_STAMP + index * PERIOD)
    return message.SerializeToString()


def write_mcap(path, topics, profile=""):
    """Takes each topic's type, encoder, (index, data) pairs and further fields."""
    with open(path, "wb") as file:
        writer = Writer(file, chunk_size=4096)
        writer.start(profile)
        writer.add_attachment(1, 2, "robot.urdf", "text/xml", b"<robot/>")
        writer.add_metadata("trip", {"driver": "Zoë"})
        writer.register_channel("/silent", "cdr", 0, {"note": "no schema, no messages"})
        messages = []
        for topic, (kind, serialise, items, fields) in topics.items():
            encoding = {cdr: "cdr", as_json: "json", protobuf: "protobuf"}[serialise]
            if serialise is cdr:
                schema = (kind, "ros2msg", STORE.generate_msgdef(kind, ros_version=2)[0].encode())
            else:
                schema = (kind.replace("_msgs/msg/", "."), encoding, b"\xff not read")
            channel = writer.register_channel(
                topic, encoding, writer.register_schema(*schema), {"lens": topic}
            )
            for sent, (index, data) in enumerate(items):
                messages.append((sent, channel, serialise(kind, index, data, **fields)))
        for sent, channel, data in sorted(messages):
            logged = FIRST_STAMP + HOUR + sent * PERIOD
            writer.add_message(channel, logged, data, logged - 5, sequence=100 + sent)
        writer.finish()


def write_bag(path, packets, first=0, compression=None):
    bag = rosbag2.Writer(path, version=9)
    if compression:
        bag.set_compression(compression, rosbag2.CompressionFormat.ZSTD)
    with bag:
        video = bag.add_connection("/video", VIDEO, typestore=STORE)
        tf = bag.add_connection("/tf", TF, typestore=STORE)
        for sent, (index, data) in enumerate(packets, first):
            logged = FIRST_STAMP + HOUR + sent * PERIOD
            bag.write(tf, logged, STORE.serialize_cdr(make(TF, []), TF))
            bag.write(video, logged, cdr(VIDEO, index, data, format="h264"))


def strip_to_humble(database):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(
            "DROP TABLE message_definitions; ALTER TABLE topics DROP COLUMN type_description_hash;"
            "UPDATE schema SET schema_version = 3"
        )


def write_bags(folder, packets):
    write_bag(folder / "bag", packets)
    write_bag(folder / "by-file", packets, compression=rosbag2.CompressionMode.FILE)
    write_bag(folder / "by-message", packets, compression=rosbag2.CompressionMode.MESSAGE)
    # Split between key frames, into files that are out of order as text.
    (folder / "split").mkdir()
    for number, first, end in ((2, 0, 17), (10, 17, FRAMES)):
        write_bag(folder / f"part{number}", packets[first:end], first)
        shutil.copy(folder / f"part{number}/part{number}.db3", folder / f"split/a_{number}.db3")
        strip_to_humble(folder / f"split/a_{number}.db3")
    shutil.copy(folder / "part2/metadata.yaml", folder / "split")
    # A recorder that is killed leaves its last messages in the write-ahead log.
    (folder / "killed").mkdir()
    with closing(sqlite3.connect(folder / "part2/part2.db3")) as connection:
        connection.executescript(
            f"PRAGMA journal_mode = WAL; ATTACH '{folder}/part10/part10.db3' AS rest;"
            "INSERT INTO messages (topic_id, timestamp, data)"
            " SELECT topic_id, timestamp, data FROM rest.messages ORDER BY id"
        )
        for name in ("part2.db3", "part2.db3-wal"):
            shutil.copy(folder / "part2" / name, folder / "killed")


def write_every_type(folder, table):
    lines = table.read_text().splitlines()
    names = [line.split(" = ")[0].replace("/", "/msg/") for line in lines if " = " in line]
    with rosbag2.Writer(folder / "types", version=9) as bag:
        for number, name in enumerate([*names, "acme/msg/Wheel"]):
            bag.add_connection(f"/topic{number}", name, typestore=STORE)
    strip_to_humble(folder / "types/types.db3")


def write(folder, table):
    groups = "keyint=12:min-keyint=12:scenecut=0:b-adapt=0:open-gop=1:bframes="
    h264 = encode("libx264", {"x264-params": groups + "3"})
    h265 = encode("libx265", {"x265-params": groups + "3:log-level=none"})
    plain = encode("libx264", {"x264-params": groups + "0"})
    jpeg = encode("mjpeg", {}, "yuvj420p")[:1]
    for name, packets in {"clip.h264": h264, "clip.h265": h265}.items():
        (folder / name).write_bytes(b"".join(data for _, data in packets))
    raw = [(0, picture(0).tobytes())]
    layout = {"width": 64, "height": 96, "encoding": "rgb8", "step": 192}
    topics = {
        "/h264/packet": (PACKET, cdr, h264, {"encoding": "libx264"}),
        "/h265/packet": (PACKET, cdr, h265, {"encoding": "hevc;yuv420p;bgr8;bgr8"}),
        "/h265/misnamed": (PACKET, cdr, h265, {"encoding": "h264_nvenc"}),
        "/h264/image": (COMPRESSED, cdr, h264, {"format": "h264"}),
        "/h264/late": (VIDEO, cdr, h264[3:], {"format": "h264"}),
        "/h265/late": (VIDEO, cdr, h265[3:], {"format": "h265"}),
        "/plain": (VIDEO, cdr, plain, {"format": "h264"}),
        "/short": (VIDEO, cdr, plain[:5], {"format": "h264"}),
        "/lossy": (VIDEO, cdr, plain[:5] + plain[6:], {"format": "h264"}),
        "/keyless": (VIDEO, cdr, plain[1:9], {"format": "h264"}),
        "/av1": (VIDEO, cdr, [(0, b"\x12\x00\x0a\x0b")], {"format": "av1"}),
        "/still/packet": (PACKET, cdr, jpeg, {"encoding": "mjpeg"}),
    }
    for name, serialise in {"cdr": cdr, "json": as_json, "protobuf": protobuf}.items():
        topics[f"/h264/{name}"] = (VIDEO, serialise, h264, {"format": "h264"})
        topics[f"/raw/{name}"] = (RAW, serialise, raw, layout)
        topics[f"/still/{name}"] = (STILL, serialise, jpeg, {"format": "jpeg"})
    write_mcap(folder / "topics.mcap", topics)
    write_mcap(folder / "robot.mcap", {"/video": topics["/h265/packet"]}, "ros2")
    write_bags(folder, h264)
    write_every_type(folder, table)


def content(path):
    """Everything in an MCAP file, read through its index and without its ids."""
    with open(path, "rb") as file:
        reader = make_reader(file, validate_crcs=True)
        summary = reader.get_summary()
        topics = {}
        for channel in summary.channels.values():
            schema = summary.schemas.get(channel.schema_id)
            described = schema and (schema.name, schema.encoding, schema.data)
            assert channel.topic not in topics
            topics[channel.topic] = (described, channel.message_encoding, channel.metadata, [])
        for _, channel, one in reader.iter_messages():
            topics[channel.topic][3].append(
                (one.log_time, one.publish_time, one.sequence, one.data)
            )
        extras = list(reader.iter_attachments()), list(reader.iter_metadata())
        counts = summary.statistics
        assert (counts.attachment_count, counts.metadata_count) == tuple(map(len, extras))
        assert counts.message_count == sum(len(topic[3]) for topic in topics.values())
    with open(path, "rb") as file:
        streamed = NonSeekingReader(file, validate_crcs=True).iter_messages(log_time_order=False)
        assert len(list(streamed)) == counts.message_count
    return topics, extras


def check_mcap(source, merged):
    """The merged file has all of the source."""
    (before, extras_before), (after, extras_after) = content(source), content(merged)
    assert {topic: after[topic] for topic in before} == before
    assert extras_after == extras_before
    print(len(before), "topics are whole")


def check_bag(source, merged):
    def read(path):
        with AnyReader([path]) as reader:
            return sorted(
                (
                    time,
                    link.topic,
                    link.msgtype,
                    bytes(data),
                    repr(reader.deserialize(data, link.msgtype)),
                )
                for link, time, data in reader.messages()
            )

    content(merged)
    assert read(merged) == read(source)
    print(len(read(merged)), "messages are whole")


def check_types(merged):
    topics, _ = content(merged)
    defined = [schema for schema, *_ in topics.values() if schema[1] == "ros2msg"]
    for name, _, definition in defined:
        ours = get_typestore(Stores.EMPTY)
        ours.register(get_types_from_msg(definition.decode(), name))
        assert ours.hash_rihs01(name) == STORE.hash_rihs01(name), name
    print(len(topics) - len(defined), "type is undefined")


def check_times(merged):
    """Each result has the log time, publish time and stamp of one video message."""
    topics, _ = content(merged)
    times = {}
    with AnyReader([merged]) as reader:
        for link in reader.connections:
            for logged, published, _, data in topics[link.topic][3]:
                stamp = reader.deserialize(data, link.msgtype).header.stamp
                times.setdefault(link.topic, []).append(
                    (logged, published, stamp.sec, stamp.nanosec)
                )
    for name in ("mask", "confidence", "overlay/compressed"):
        assert times[f"/saccade/video/{name}"] == times["/video"], name
    print(len(times["/video"]), "results have their frame's times")


if __name__ == "__main__":
    commands = (write, check_mcap, check_bag, check_types, check_times)
    {command.__name__: command for command in commands}[sys.argv[1]](*map(Path, sys.argv[2:]))
