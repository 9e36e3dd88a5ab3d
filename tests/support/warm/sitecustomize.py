"""Hands a hook that git has started to server.py, with its arguments, folder, variables and streams."""

import os
import sys


def forward():
    # The module `socket` takes longer to load than all the rest of this.
    import _socket
    import marshal

    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(os.environ["WARM_HOOKS"])
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    arguments = sys.orig_argv[sys.orig_argv.index("hook") :]
    connection.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))
    os._exit(int(connection.recv(8) or 2))


if "WARM_HOOKS" in os.environ and "hook" in sys.orig_argv:
    program = sys.orig_argv[sys.orig_argv.index("hook") - 1]
    if os.path.basename(program) in ("receipt_checker", "receipt-checker"):
        forward()
