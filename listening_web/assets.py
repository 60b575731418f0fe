"""Scripts and styles, compressed once and cached for good under an address made from them."""

import gzip
import hashlib
from pathlib import Path

from flask import Response, abort, request

_FOLDER = Path(__file__).parent / "static"
# Listed here, since Windows may map .js to a type that browsers refuse to run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Assets:
    """The files of `static/`, in memory."""

    def __init__(self) -> None:
        self._plain = {
            path.relative_to(_FOLDER).as_posix(): path.read_bytes()
            for path in sorted(_FOLDER.rglob("*"))
            if path.suffix in _TYPES
        }
        self._zipped = {name: gzip.compress(data) for name, data in self._plain.items()}
        self._version = hashlib.sha256(b"".join(self._plain.values())).hexdigest()[:10]

    def prefix(self) -> str:
        """The folder's address relative to the current page, so that any sub-path works."""
        return f"{to_root()}static/{self._version}/"

    def respond(self, version: str, name: str) -> Response:
        """One file. A page from before an upgrade still gets it, but may not keep it."""
        if name not in self._plain:
            abort(404)
        response = Response(self._plain[name], mimetype=_TYPES[Path(name).suffix])
        if request.accept_encodings["gzip"]:
            response.data = self._zipped[name]
            response.content_encoding = "gzip"
        response.vary = "Accept-Encoding"
        if version == self._version:
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


def to_root() -> str:
    """The way from the current page up to the site's root, such as `../../`."""
    return "../" * (request.path.count("/") - 1)
