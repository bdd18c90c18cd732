"""Requests to the API, with the token or the local key, and the server's refusals as errors."""

import contextlib
import hashlib
import os
import re
import socket
import ssl
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

import httpx2

from parascope.errors import ParascopeError, RefusedError, UnreachableError

DEFAULT_SERVER = "http://127.0.0.1:8080"
API_ROOT = "/api/v1"
CONNECT_SECONDS = 10.0
# The longest silence. Before it answers, the server may fetch a model and try it.
ANSWER_SECONDS = 1800.0
PASSING_STATUSES = (408, 429, 502, 503, 504)
PAGE = 1000


def path_of(*parts: str) -> str:
    return "".join("/" + quote(part, safe="").replace(".", "%2E") for part in parts)


class Connection:
    """It holds no socket between requests, so it can be shared by threads, forked and pickled."""

    def __init__(self, server: str | None, token: str | None, project: str | None) -> None:
        self.project = os.environ.get("DASHBOARD_PROJECT", "") if project is None else project
        self.server = (server or os.environ.get("DASHBOARD_SERVER") or DEFAULT_SERVER).strip().rstrip("/")
        self.server = self.server.removesuffix(API_ROOT)
        self._token = (os.environ.get("DASHBOARD_TOKEN", "") if token is None else token).strip()
        try:
            url = httpx2.URL(self.server)
        except httpx2.InvalidURL:
            url = httpx2.URL()
        # The address is not repeated, since it may hold a password or the key.
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or re.search("[?#]", self.server):
            raise ParascopeError(f"give the server's address in the form {DEFAULT_SERVER}, and any key as the token")
        if not re.fullmatch("[!-~]*", self._token):
            raise ParascopeError("the token holds a space or a character that no token has: copy it again")

    def call(self, method: str, path: str, **details: Any) -> Any:
        with self.open(method, path, **details) as response:
            response.read()
        try:
            return response.json()
        except ValueError:
            raise self._not_parascope(response) from None

    def each(self, path: str, key: str, **query: Any) -> Iterator[Any]:
        """Yields the records of a list, page after page."""
        offset, total = 0, 1
        while offset < total:
            page = self.call("GET", path, params={**query, "offset": offset, "limit": PAGE})
            yield from page[key] or []
            offset, total = offset + PAGE, page["total"]

    def upload(self, path: str, fields: Mapping[str, Any], files: Mapping[str, Path]) -> Any:
        """Streams a form. A list becomes a part for each item, and None is left out."""
        parts: list[tuple[str, Any]] = [
            (name, (None, as_text(item)))
            for name, value in fields.items()
            for item in (value if isinstance(value, list | tuple) else [value])
            if item is not None
        ]
        with contextlib.ExitStack() as stack:
            parts += [("file", (name, stack.enter_context(file.open("rb")))) for name, file in files.items()]
            return self.call("POST", path, files=parts)

    def download(self, path: str, to: Path, **query: Any) -> Path:
        with self.open("GET", path, params=query) as response, to.open("wb") as file:
            file.writelines(response.iter_bytes())
        return to

    @contextlib.contextmanager
    def open(
        self, method: str, path: str, seconds: float = ANSWER_SECONDS, **details: Any
    ) -> Iterator[httpx2.Response]:
        url = httpx2.URL(self.server + API_ROOT + path)
        if self.project and method == "POST":
            details["params"] = {"project": self.project}
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        local = url.scheme == "http" and url.host in ("localhost", "127.0.0.1", "::1")
        # For each request, since the server may stop. As a cookie, since it may have gained accounts.
        if local and (found := find_local_key(url.host, url.port or 80)):
            key, host = found
            url = url.copy_with(host=host)
            headers["Cookie"] = f"parascope_key_{hashlib.sha256(key.encode()).hexdigest()[:8]}={key}"
        timeout = httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        try:
            # Neither a proxy nor a redirect may pass the key on.
            with (
                httpx2.Client(trust_env=not local, follow_redirects=False, timeout=timeout) as client,
                client.stream(method, url, headers=headers, **details) as response,
            ):
                if not response.is_success:
                    response.read()
                    raise self._refusal(response)
                yield response
        except httpx2.RequestError as error:
            if caused_by(error, ssl.SSLCertVerificationError):
                raise ParascopeError(f"cannot trust {self.server} ({error}): set SSL_CERT_FILE") from None
            reason = str(error) or type(error).__name__
            raise UnreachableError(f"the server at {self.server} does not answer ({reason})") from None

    def _refusal(self, response: httpx2.Response) -> ParascopeError:
        status = response.status_code
        if status in PASSING_STATUSES:
            return UnreachableError(f"the server at {self.server} does not answer (status {status})")
        try:
            problem = response.json()
            message = problem["detail"]
        except (ValueError, KeyError, TypeError):
            if status == 413:
                return RefusedError(f"a proxy before {self.server} finds the upload too large: raise its limit", status)
            return self._not_parascope(response)
        if problem.get("type") == "urn:parascope:no-route":
            return self._not_parascope(response)
        message += "".join(f"; {each.get('location')}: {each.get('message')}" for each in problem.get("errors") or [])
        if status == 401:
            message += ". Give it as DASHBOARD_TOKEN, or as Client(token=...)"
        if flag := (problem.get("question") or {}).get("flag"):
            message += " " + re.sub(r"--([a-z-]+) ?", lambda match: match[1].replace("-", "_") + "=", flag)
        return RefusedError(message, status)

    def _not_parascope(self, response: httpx2.Response) -> ParascopeError:
        return ParascopeError(
            f"{self.server} answers with status {response.status_code}, and not as Parascope does: "
            "check the address, with its sub-path"
        )


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def caused_by(error: BaseException | None, kind: type[BaseException]) -> bool:
    return error is not None and (isinstance(error, kind) or caused_by(error.__cause__ or error.__context__, kind))


def find_local_key(host: str, port: int) -> tuple[str, str] | None:
    """Returns the key of this user's server without accounts, and the one address that it may be sent to.

    This mirrors auth.FindLocalKey: the server's notice counts only while the server holds its lock.
    """
    if sys.platform == "win32":
        return None
    import fcntl

    home = Path(os.path.expanduser("~"))
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    if sys.platform == "darwin":
        settings = home / "Library" / "Application Support"
    for address in ("127.0.0.1", "::1") if host == "localhost" else (host,):
        place = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        notice = settings / "parascope" / "servers" / quote_plus(f"{socket.gethostname()}-{place}")
        with contextlib.suppress(OSError), open(f"{notice}.lock", "rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return notice.read_text(encoding="utf-8").strip(), address
    return None
