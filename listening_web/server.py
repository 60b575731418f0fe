"""The site on waitress, in the background, in one process or several that share a socket."""

import atexit
import errno
import logging
import multiprocessing
import os
import signal
import socket
import threading
from contextlib import ExitStack, closing
from multiprocessing.connection import Connection
from typing import Any, Self

from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from listening_web.app import MAX_REQUEST_BYTES, create_app
from listening_web.runtime import Runtime
from listening_web.site import Site
from listening_web.sounds import require_intact
from stimuli.errors import StudyError

THREADS = 16

_WINDOWS_SOCKETS = 500  # all that its select() can watch


class Server:
    """A running site. It serves until `stop`, or the end of a `with` block."""

    def __init__(
        self, site: Site, *, host: str = "127.0.0.1", port: int = 8000, processes: int = 1
    ) -> None:
        self._stopped = threading.Event()
        require_intact(site.design.manifest)
        with ExitStack() as stack:
            listening_socket = stack.enter_context(_bind(host, port))
            runtime = stack.enter_context(closing(Runtime(site)))
            for _ in range(processes - 1):
                _start_process(stack, site, listening_socket)
            self.url = _link(host, listening_socket.getsockname()[1])
            self.dashboard_url = f"{self.url}dashboard/{runtime.registration.secret}/"
            stack.enter_context(closing(_Waitress(create_app(runtime), listening_socket)))
            self._resources = stack.pop_all()
        atexit.register(self.stop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<Server for listeners at {self.url}, and for you at {self.dashboard_url}>"

    def wait(self) -> None:
        """Block until the server is stopped, or Ctrl-C is pressed."""
        while not self._stopped.wait(0.5):  # on Windows, Ctrl-C cannot end an endless wait
            pass

    def stop(self) -> None:
        """Finish the requests in hand, free the port and close the store."""
        atexit.unregister(self.stop)
        self._resources.close()
        self._stopped.set()


class _Waitress:
    """One process's event loop, on a thread of its own."""

    def __init__(self, app: Flask, listening_socket: socket.socket) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            app,
            map=self._channels,
            sockets=[listening_socket],
            threads=THREADS,
            connection_limit=_WINDOWS_SOCKETS if os.name == "nt" else 900,
            asyncore_use_poll=True,
            channel_timeout=5,
            cleanup_interval=1,
            max_request_body_size=4 * MAX_REQUEST_BYTES,
            ident="voxjury",
            # Anyone may say that the link is HTTPS: it only makes their own cookie stricter.
            trusted_proxy="*",
            trusted_proxy_headers={"x-forwarded-proto"},
        )
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join()


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StudyError(
                f"Port {port} is already in use, perhaps by another study. "
                "Stop that program, or choose another port with --port."
            ) from None
        raise StudyError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None


def _link(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):  # every address of this machine, and none that a browser can use
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _start_process(stack: ExitStack, site: Site, listening_socket: socket.socket) -> None:
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    process = context.Process(target=_serve_along, args=(site, listening_socket, lifeline))
    process.start()
    lifeline.close()
    stack.callback(process.join)
    stack.enter_context(held)


def _serve_along(site: Site, listening_socket: socket.socket, lifeline: Connection) -> None:
    """Serve until the first process lets go of the pipe, which it does even when it is killed."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with (
        closing(Runtime(site)) as runtime,
        closing(_Waitress(create_app(runtime), listening_socket)),
    ):
        multiprocessing.connection.wait([lifeline])
