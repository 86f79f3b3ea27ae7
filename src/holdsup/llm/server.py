"""The back end for an OpenAI-compatible server.

Servers honour `n`, ignore it, or refuse it. So choices are counted, and the rest are asked for one
by one under other seeds.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import combinations
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

from holdsup.core.console import warn
from holdsup.core.errors import InputError
from holdsup.core.seeds import derive_seed
from holdsup.io.wording import counted, listed
from holdsup.llm import ollama
from holdsup.llm.protocol import BackendError, CannotScoreError, Prompt, Reply, Request
from holdsup.llm.server_replies import FILTERED, Refusal, parse_reply
from holdsup.llm.server_scores import echoed_score
from holdsup.llm.transport import KEY_VARIABLE, RefusedError, Transport

THINKING_TOKENS = 8192  # beyond `max_tokens`, for a model that is seen to think
# Without this, `transformers serve` is greedy at any temperature, and all samples are the same.
_SAMPLE = '{"do_sample": true, "top_k": 0}'
# OpenAI's reasoning models refuse these. A stop string is applied here all the same.
_DISPENSABLE = ("max_tokens", "temperature", "top_p", "stop", "seed")
Item = TypeVar("Item")
Result = TypeVar("Result")


class ServerModel:
    """`url` may end in `#name` to choose a model. Otherwise the server must list just one."""

    def __init__(
        self,
        url: str,
        *,
        key_variable: str = KEY_VARIABLE,
        timeout: float = 600.0,
        retries: int = 4,
        concurrency: int = 4,
    ) -> None:
        if not 0 < timeout < 1e6 or retries < 0 or concurrency < 1:
            raise InputError("the timeout and concurrency must be above 0, and retries 0 or more.")
        address, _, self._name = url.partition("#")
        self._transport = Transport(address, key_variable, timeout, retries)
        self._concurrency = concurrency
        # What its replies have shown of the server and the model.
        self._refused: set[str] = set()  # fields
        self._thinks = self._thinks_inline = self._is_ollama = False

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except BackendError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise BackendError(
                f"{self._transport.url}: its reply is not in OpenAI's format. Check the URL."
            ) from error

    @cached_property
    def name(self) -> str:
        if self._name:
            return self._name
        answer = self._transport.call("/models")
        with self._reading():
            names = [str(model["id"]) for model in answer["data"]]
        if len(names) != 1:
            raise InputError(
                f"{self._transport.url}: lists {listed(names, 10) or 'no models'}. "
                "Choose one by ending the URL with #NAME."
            )
        return names[0]

    @property
    def identity(self) -> str:
        return f"{self._transport.url}#{self.name}"

    def _send(self, body: dict[str, Any]) -> Any:
        if self._is_ollama:
            with self._reading():
                return ollama.complete(self._transport, body)
        sent = {name: value for name, value in body.items() if name not in self._refused}
        if "max_tokens" in self._refused:
            sent["max_completion_tokens"] = body["max_tokens"]
        try:
            path = "/chat/completions" if "messages" in body else "/completions"
            answer = self._transport.call(path, sent)
        except RefusedError as error:
            field = Refusal.of(error).unsupported
            if field is None or field not in sent or field not in _DISPENSABLE:
                raise
            if field in ("temperature", "top_p") and field not in self._refused:
                warn([f"{self.identity}: takes no {field}, so it samples with its own."])
            self._refused.add(field)
            return self._send(body)
        if ollama.is_ollama(answer):
            if ollama.has_own_api(self._transport):
                self._is_ollama = True
                return self._send(body)
            ollama.require_untouched(body, answer, self._transport.url)
        return answer

    def _post(self, body: dict[str, Any], optional: dict[str, Any]) -> Any:
        """With as many of the `optional` fields as the server takes. It is asked only once."""
        fields = [name for name in optional if name not in self._refused]
        choices = [kept for k in range(len(fields), 0, -1) for kept in combinations(fields, k)]
        for kept in (*choices, ()):
            try:
                answer = self._send(body | {name: optional[name] for name in kept})
                break
            except RefusedError as error:
                refusable, why = (400, 422, 500) if "n" in kept else (400, 422), Refusal.of(error)
                if not kept or error.status not in refusable or (why and not why.unsupported):
                    raise
        self._refused.update(set(fields) - set(kept))
        return answer

    def _room(self, body: dict[str, Any], why: Refusal) -> int:
        """The tokens that a reply may take, after the server refused `max_tokens` of them."""
        if why.output_cap or not why.context or body["max_tokens"] == 1:
            return why.output_cap or 0
        try:  # vLLM's own count, in its message, may be only a lower bound
            answer = self._send(body | {"max_tokens": 1})
        except RefusedError as error:
            if Refusal.of(error).too_long:
                return 0
            raise
        with self._reading():
            return why.context - int(answer["usage"]["prompt_tokens"])

    def _ask(self, request: Request, n: int, first: int, most: int | None = None) -> Reply:
        """The `n` samples from number `first` on, each of `most` tokens or fewer."""
        sampling, chat = request.sampling, not isinstance(request.prompt, str)
        thinks, thinks_inline = chat and self._thinks, chat and self._thinks_inline
        limit = most or sampling.max_tokens + THINKING_TOKENS * thinks
        body = {
            "model": self.name,
            **({"messages": list(request.prompt)} if chat else {"prompt": request.prompt}),
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "max_tokens": limit,
            "seed": derive_seed(request.seed, first) % 2**31,
            # The server would look for it in the thoughts too.
            **({"stop": list(sampling.stop)} if sampling.stop and not thinks else {}),
        }
        optional = {
            **({"n": n} if n > 1 else {}),
            **({"generation_config": _SAMPLE} if sampling.temperature else {}),
        }
        try:
            answer = self._post(body, optional)
        except RefusedError as error:
            why = Refusal.of(error)
            if why.still_thinking and chat and not thinks:
                self._thinks = True
                return self._ask(request, n, first)
            if why.too_long or why.output_cap:
                room = self._room(body, why)
                return self._ask(request, n, first, room) if 0 < room < limit else Reply(())
            if why.filtered or why.still_thinking:
                return Reply((), refusal=FILTERED if why.filtered else "it never ended its thought")
            raise
        with self._reading():
            reply, thought = parse_reply(answer, request, limit, thinks_inline)
            self._thinks_inline |= any(
                "</think>" in str(choice.get("message", {}).get("content"))
                for choice in answer["choices"]
                if thought
            )
        self._thinks |= thought
        if thought and not thinks and any(c.cut_off or not c.text for c in reply.completions):
            return self._ask(request, n, first)
        return reply

    def _reply(self, request: Request) -> Reply:
        parts = [self._ask(request, request.n, 0)]
        completions = list(parts[0].completions)
        while parts[-1].completions and len(completions) < request.n:
            parts.append(self._ask(request, 1, len(completions)))
            completions += parts[-1].completions
        if not parts[-1].completions:
            return parts[-1]
        return Reply(
            tuple(completions[: request.n]),
            sum(part.prompt_tokens for part in parts),
            any(part.estimated for part in parts),
        )

    def _score(self, pair: tuple[Prompt, str]) -> float:
        prompt, continuation = pair
        cannot = CannotScoreError(
            f"{self._transport.url}: gives no probabilities of given text, or the prompt is not "
            "plain text. Load the model in this process."
        )
        if not isinstance(prompt, str):
            raise cannot

        def echo(text: str) -> Any:
            asked = {"prompt": text, "echo": True, "logprobs": 1, "max_tokens": 1}
            return self._transport.call("/completions", {"model": self.name, **asked})

        try:
            return echoed_score(echo, prompt, continuation)
        except RefusedError as error:
            if not Refusal.of(error).too_long and error.status in (400, 404, 422, 501):
                raise cannot from error
            raise
        except (AttributeError, LookupError, TypeError) as error:
            raise cannot from error

    def _in_parallel(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The first failure, or Ctrl-C, stops the requests that have not been sent."""
        if not items or not self.name:
            return []
        failures: list[Exception] = []

        def attempt(item: Item) -> Result:
            try:
                return work(item)
            except Exception as error:
                failures.append(error)
                self._transport.cancelled.set()
                raise failures[0] from None

        self._transport.cancelled.clear()
        # Unlike an executor's threads, these do not hold up Ctrl-C until the server has answered.
        with ThreadPool(min(self._concurrency, len(items))) as pool:
            try:
                return pool.map(attempt, items, chunksize=1)
            except BaseException:
                self._transport.cancelled.set()
                raise

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        replies = self._in_parallel(self._reply, requests)
        for why, count in Counter(reply.refusal for reply in replies if reply.refusal).items():
            warn([f"{self.identity}: no answer to {counted(count, 'prompt')}: {why}."])
        return replies

    def score(self, pairs: Sequence[tuple[Prompt, str]]) -> list[float]:
        return self._in_parallel(self._score, pairs)
