"""A worker's end of the conversation with the server, which is on its standard input."""

import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import BinaryIO, cast

import msgspec

from scholarcat.base.errors import RefusalError
from scholarcat.config.tables import ServerSettings
from scholarcat.sparql.confinement import die_after
from scholarcat.sparql.messages import LENGTH, CopyState, Job, Reply, Setup

# The server enforces the time limit. Our own alarm is for when it no longer can.
_ALARM_GRACE_SECONDS = 2.0


def run(serve: Callable[[BinaryIO], None]) -> None:
    """Serve until the server is gone."""
    channel = socket.socket(fileno=sys.stdin.fileno())
    channel.setblocking(True)
    with suppress(EOFError, ConnectionError), channel, channel.makefile("rwb") as stream:
        serve(cast(BinaryIO, stream))


def receive_setup(stream: BinaryIO) -> Setup:
    return msgspec.msgpack.decode(_receive(stream), type=Setup)


def receive_job(stream: BinaryIO) -> Job:
    return msgspec.msgpack.decode(_receive(stream), type=Job)


def send_state(stream: BinaryIO, state: CopyState) -> None:
    send(stream, msgspec.msgpack.encode(state))


def reply(
    stream: BinaryIO, work: Callable[[], tuple[str, bytearray]], settings: ServerSettings
) -> None:
    """Send the media type and body that `work` gives, or its refusal."""
    die_after(settings.query_timeout + _ALARM_GRACE_SECONDS)
    body: bytes | bytearray
    try:
        media_type, body = work()
        head = Reply(HTTPStatus.OK, media_type)
    except RefusalError as refusal:
        head, body = Reply(refusal.status, "text/plain"), refusal.message.encode()
    send(stream, msgspec.msgpack.encode(head), body)
    die_after(0)


def send(stream: BinaryIO, *messages: bytes | bytearray) -> None:
    for message in messages:
        stream.write(LENGTH.pack(len(message)))
        stream.write(message)
    stream.flush()


def _receive(stream: BinaryIO) -> bytes:
    header = stream.read(LENGTH.size)
    if len(header) < LENGTH.size:
        raise EOFError
    return stream.read(*LENGTH.unpack(header))
