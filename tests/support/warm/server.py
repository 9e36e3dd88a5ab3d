"""Runs each hook in a fork of this process, which has the package loaded: `server.py DESCRIPTOR`.

Loading it is two thirds of a hook's time, and the tests start hundreds of hooks.
"""

import gc
import importlib
import marshal
import os
import pkgutil
import signal
import socket
import sys

import receipt_checker
from receipt_checker import cli

LOADED = ("commands.hook", "commands.printing", "gates", "engine", "git", "run", "checks", "formats.json")


def load():
    importlib.import_module("jsonschema_rs")
    for module in pkgutil.walk_packages(receipt_checker.__path__, "receipt_checker."):
        if module.name.removeprefix("receipt_checker.").startswith(LOADED):
            importlib.import_module(module.name)
    gc.freeze()


def run_hook(connection):
    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    arguments, folder, variables = marshal.load(connection.makefile("rb"))
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    status = cli.main(arguments)
    sys.stdout.flush()
    connection.sendall(b"%d" % status)


def serve(listener):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    run_hook(connection)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    load()
    serve(socket.socket(fileno=int(sys.argv[1])))
