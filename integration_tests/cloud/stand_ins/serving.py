"""What each stand-in's process does. It is started in a new network namespace, by the Python of its own environment."""

import fcntl
import json
import socket
import struct
import sys
import threading

PORT = 9050  # the namespace has no other listener


def raise_loopback():
    set_flags, up_and_running = 0x8914, 0x41
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "A stand-in runs only where nothing else is in reach"
    with socket.socket() as probe:
        fcntl.ioctl(probe, set_flags, struct.pack("16sH14x", b"lo", up_and_running))


def serve(listen, rows_of):
    """`listen` answers dbt. The tests send lines of SQL, and get the rows; both are JSON. It ends with its input."""
    threading.Thread(target=listen, daemon=True).start()
    print("ready", flush=True)
    for statement in map(json.loads, sys.stdin):
        try:
            answer = {"rows": rows_of(statement)}
        except Exception as error:
            answer = {"error": str(error)}
        print(json.dumps(answer, default=str), flush=True)
