"""The floor for saving answers: a bare Flask route that commits one SQLite row, on waitress."""

import logging
import sqlite3
import sys
import threading

from flask import Flask, request
from waitress.server import create_server

from listening_web.server import THREADS


def main(path: str) -> None:
    """Serve on a free port, and print the link as `voxjury serve` does."""
    database = sqlite3.connect(path, check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE answers (answer BLOB)"
    )
    turn = threading.Lock()
    app = Flask(__name__)

    @app.post("/answer")
    def answer() -> str:
        body = request.get_data()
        with turn, database:
            database.execute("INSERT INTO answers VALUES (?)", (body,))
        return "{}"

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app, host="127.0.0.1", port=0, threads=THREADS)
    print(f"Listeners: http://127.0.0.1:{server.effective_port}/", flush=True)  # type: ignore[union-attr]  # noqa: T201
    server.run()


if __name__ == "__main__":
    main(sys.argv[1])
