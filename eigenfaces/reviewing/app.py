"""The app's routes, and the guards that let nobody else in."""

import secrets
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, jsonify, redirect, request, send_file
from werkzeug.exceptions import HTTPException

from eigenfaces.core.errors import EigenfacesError, OptionError, PhotoError
from eigenfaces.report.pages import TEMPLATES
from eigenfaces.reviewing import answers, exchange, pictures
from eigenfaces.reviewing.background import Background
from eigenfaces.reviewing.screens import Screens

MAX_REQUEST_BYTES = 2_000_000
_STATIC = Path(__file__).with_name("static")
_FILES = {path.name: path for path in (*_STATIC.iterdir(), *TEMPLATES.glob("*.css"))}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # faces stay out of the browser's cache
}


def make_app(work: Background, key: str, port: int, ticket: str) -> Flask:
    """Every address starts with the key. `/TICKET` leads there once.

    The browser is started with the ticket, as other users of the machine can see a command line.
    """
    app, tickets = Flask(__name__, static_folder=None), [ticket]
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def guard() -> Any:
        host, given = (
            request.headers.get("Host"),
            request.path.split("/")[1].encode("utf-8", "replace"),
        )
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403)
        if tickets and secrets.compare_digest(given, ticket.encode()):
            tickets.clear()
            return redirect(f"/{key}/")
        if not secrets.compare_digest(given, key.encode()):
            abort(403, "Open the address that 'eigenfaces review' printed.")
        return None

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Any:
        return jsonify(error=error.description), error.code

    @app.errorhandler(EigenfacesError)
    def failed(error: EigenfacesError) -> Any:
        text, mistake = str(error).rstrip("."), isinstance(error, OptionError | PhotoError)
        return jsonify(error=text[:1].upper() + text[1:] + "."), 400 if mistake else 500

    for routes in (_reading(work), _answering(work)):
        app.register_blueprint(routes, url_prefix=f"/{key}")
    return app


def _reading(work: Background) -> Blueprint:
    routes, collection = Blueprint("reading", __name__), work.collection

    @routes.get("/")
    @routes.get("/<name>")
    def file(name: str = "index.html") -> Response:
        path = _FILES.get(name) or abort(404)
        return send_file(path, _TYPES[path.suffix])

    @routes.get("/api/status")
    def status() -> Any:
        return _status(work)

    @routes.get("/api/<any(people, groups, others, ignored, person):screen>")
    @routes.get("/api/<any(group, photo):screen>/<int(signed=True):number>")
    def show(screen: str, number: int | None = None) -> Any:
        if screen == "photo" and number not in collection.photos:
            abort(404)
        arguments = (
            [request.args.get("name", "")]
            if screen == "person"
            else [number] * (number is not None)
        )
        with collection.lock:
            shown = getattr(Screens(collection, work.outlook), screen)(*arguments)
            status = _status(work)
        if screen == "photo" and number is not None:
            shown["size"] = pictures.whole_photo(collection, number)[1]
        return shown | {"status": status}

    @routes.get("/face/<int(signed=True):number>")
    def face(number: int) -> Response:
        if number not in collection.spots:
            abort(404)
        return Response(pictures.thumbnail(collection, number), mimetype="image/jpeg")

    @routes.get("/photo/<int:number>")
    def photo(number: int) -> Response:
        if number not in collection.photos:
            abort(404)
        return Response(pictures.whole_photo(collection, number)[0], mimetype="image/jpeg")

    return routes


def _answering(work: Background) -> Blueprint:
    routes, collection = Blueprint("answering", __name__), work.collection

    def tiles(faces: list[int]) -> dict[str, Any]:
        screens = Screens(collection, work.outlook)
        shown = [screens.tile(face) for face in faces if face in collection.spots]
        return {"faces": shown, "status": _status(work)}

    def new_name() -> tuple[str, dict[str, str] | None]:
        typed, people = _field("name", str), collection.people()
        name = typed if typed in people else answers.entered_name(typed)
        others = people.keys() - {str(_body().get("old"))}
        return name, None if _body().get("sure") is True else answers.question_about(name, others)

    @routes.post("/api/answer")
    def answer() -> Any:
        with collection.lock:
            kind, faces = _field("kind", str), collection.known(_field("faces", list))
            name = _field("name", str) if kind == "reject" else ""
            if kind == "name":
                name, question = new_name()
                if question:
                    return question
            answers.give(collection, kind, faces, name)
            return tiles(faces)

    @routes.post("/api/rename")
    def rename() -> Any:
        with collection.lock:
            old, (new, question) = _field("old", str), new_name()
            if new != old and new in collection.people() and _body().get("sure") is not True:
                question = {"question": f"Merge “{old}” into “{new}”?", "yes": "Merge"}
            if question:
                return question
            answers.rename(collection, old, new)
            return tiles([]) | {"name": new}

    @routes.post("/api/xmp")
    def xmp() -> Any:
        _body()
        changed, problems = exchange.write_tags(collection)
        return {"changed": changed, "problems": problems, "status": _status(work)}

    @routes.post("/api/undo")
    def undo() -> Any:
        with collection.lock:
            return tiles(collection.undo(_field("step", int)))

    @routes.post("/api/photo/<int:number>")
    def draw(number: int) -> Any:
        if number not in collection.photos:
            abort(404)
        face = pictures.drawn_face(collection, number, _field("box", list))
        with collection.lock:
            return tiles([collection.add(collection.photos[number][1], face)])

    return routes


def _status(work: Background) -> dict[str, Any]:
    collection, outlook = work.collection, work.outlook
    with collection.lock:
        last = collection.steps[-1] if collection.steps else None
        return {
            "names": sorted(collection.people(), key=str.casefold),
            "undo": last and {"step": last.number, "label": last.label},
            "outlook": outlook.changes,
            "thinking": outlook.changes != collection.changes,
            "in_model": work.taken == collection.changes,
            "problem": next(iter(list(work.problems.values())), None),
        }


def _body() -> dict[str, Any]:
    """A form of another site cannot send JSON, so this is a guard too."""
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    return body if isinstance(body, dict) else abort(400)


def _field(name: str, kind: type) -> Any:
    value = _body().get(name)
    return value if type(value) is kind else abort(400, f"The request lacks '{name}'.")
