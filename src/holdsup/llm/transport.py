"""JSON over HTTP, with urllib3's retries. No message shows the key."""

import ipaddress
import json
import os
import re
import threading
import time
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry, exceptions

from holdsup.core.errors import InputError
from holdsup.llm.protocol import BackendError

KEY_VARIABLE = "HOLDSUP_API_KEY"
MAX_BYTES = 2**26
LONGEST_WAIT = 120.0  # seconds
_PASSING = (408, 429, 500, 502, 503, 504, 529)


class RefusedError(BackendError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int, said: str) -> None:
        super().__init__(message)
        self.status, self.said = status, said


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("the server's URL is not valid. Write it like http://HOST:PORT/v1.")
    if "@" in parts.netloc or parts.query:  # not echoed, since it may hold a key
        raise InputError(
            "the server's URL may hold no password and no query. Put the key in an environment "
            "variable."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/completions")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _in_any_spelling(key: str) -> str:
    """A pattern for the key as JSON, a URL or HTML escapes it, however often."""
    return "".join(
        rf"(?:\\*{re.escape(c)}|\\+u{ord(c):04x}|%{ord(c):02x}|&#(?:{ord(c)}|x{ord(c):x});)"
        for c in key
    )


class Transport:
    """Safe to share between threads. Setting `cancelled` ends their waits."""

    def __init__(self, url: str, key_variable: str, timeout: float, retries: int) -> None:
        self.url, self.cancelled = _checked(url), threading.Event()
        self._timeout, self._retry = timeout, self._policy(retries)
        self._key = os.environ.get(key_variable, "").strip()
        # What is not a variable's name may be the key itself.
        is_name = key_variable == KEY_VARIABLE or key_variable in os.environ
        self._variable = key_variable if is_name else "that --key-variable names, which is not set"
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{key_variable} holds characters that no key has. Set it again.")

    def _policy(self, retries: int) -> Retry:
        transport = self

        class Policy(Retry):
            def increment(self, *place: Any, **outcome: Any) -> Any:
                if (response := outcome.get("response")) and response.status == 429:
                    transport._refuse_spent_quota(response)
                return super().increment(*place, **outcome)

            def sleep(self, response: Any = None) -> None:
                try:
                    asked = (response and self.get_retry_after(response)) or 0
                except exceptions.InvalidHeader:
                    asked = 0
                if asked > LONGEST_WAIT:
                    raise BackendError(
                        f"{transport.url}: asks for a pause of {asked:,.0f} s. Try then."
                    )
                if transport.cancelled.wait(max(asked, self.get_backoff_time(), 0.5)):
                    raise BackendError(f"{transport.url}: the request was cancelled.")

        return Policy(
            retries, allowed_methods=None, status_forcelist=_PASSING, raise_on_status=False,
            backoff_factor=0.5, backoff_jitter=0.5, backoff_max=30,
        )  # fmt: skip

    def _refuse_spent_quota(self, response: Any) -> None:
        """It has the status of a rate limit, but waiting does not help."""
        if b"insufficient_quota" in response.read(2**16, decode_content=True):
            raise BackendError(f"{self.url}: the key's quota is spent. Add credit, or use another.")

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _content(self, response: requests.Response, deadline: float) -> bytes:
        content = bytearray()
        while block := response.raw.read1(2**16, decode_content=True):
            content += block
            if len(content) > MAX_BYTES:
                raise BackendError(f"{self.url}: sent over {MAX_BYTES >> 20} MiB. Check it.")
            if time.monotonic() > deadline:  # a trickle never trips the socket's timeout
                raise requests.Timeout
        return bytes(content)

    def _exchange(self, url: str, body: Any, retry: Retry) -> tuple[int, bytes]:
        with requests.Session() as session:
            session.mount(url, HTTPAdapter(max_retries=retry))
            # A proxy would get the key and the prompts, and could not reach this machine anyway.
            is_local = _is_this_machine(urlsplit(url).hostname or "")
            with session.request(
                "GET" if body is None else "POST",
                url,
                json=body,
                auth=self._sign,  # a plain header would lose to an entry in ~/.netrc
                proxies={"no_proxy": "*", "http": "", "https": "", "all": ""} if is_local else None,
                timeout=self._timeout,
                allow_redirects=False,  # prompts go only where the user sent them
                stream=True,
            ) as response:
                try:
                    deadline = time.monotonic() + self._timeout
                    return response.status_code, self._content(response, deadline)
                except exceptions.ProtocolError as error:  # urllib3 has let go of it by now
                    retry = (response.raw.retries or retry).increment("POST", url, error=error)
        retry.sleep()
        return self._exchange(url, body, retry)

    def _refusal(self, url: str, status: int, content: bytes) -> RefusedError:
        said = content[: 2**16].decode(errors="replace")
        if self._key:
            said = re.sub(_in_any_spelling(self._key), "[key]", said, flags=re.IGNORECASE)
        said = "".join(filter(str.isprintable, " ".join(said[:2000].split())))
        remedy = "See its log."
        if status in (401, 403):
            remedy = f"Put a valid key in the environment variable {self._variable}."
        elif status in (404, 405) or status < 400:
            remedy = "Check the model's name, and the URL, which usually ends in /v1."
        elif status == 429:
            remedy = "Send fewer requests at a time, or try later."
        return RefusedError(f"{url}: answered {status}: {said[:400]} {remedy}", status, said)

    def call(self, path: str, body: Any = None, *, beside: bool = False) -> Any:
        """GET, or POST `body`, in 1 + `retries` attempts at most. `beside` leaves out the /v1."""
        url = (self.url.removesuffix("/v1") if beside else self.url) + path
        if self.cancelled.is_set():
            raise BackendError(f"{self.url}: the request was cancelled.")
        try:
            status, content = self._exchange(url, body, self._retry)
        except (requests.RequestException, exceptions.HTTPError) as error:
            problem = (
                f"the connection failed ({type(error).__name__}). Check that the server is running."
            )
            if isinstance(error, requests.Timeout) or "timed out" in str(error):
                problem = f"gave no reply in {self._timeout:g} s. Raise the timeout."
            raise BackendError(f"{self.url}: {problem}") from None
        if status != 200:
            raise self._refusal(url, status, content)
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            raise BackendError(f"{url}: sent no JSON. Check the URL.") from None
