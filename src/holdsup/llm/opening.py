"""From what a user types (a hub id, a folder or a URL) to a back end."""

import re

from holdsup.core.errors import InputError, require_extra
from holdsup.llm.configs import refuse_key_in
from holdsup.llm.protocol import LanguageModel


def is_url(name: str) -> bool:
    return "://" in name


def open_model(
    name: str,
    *,
    device: str = "auto",
    batch_size: int = 80,
    key_variable: str = "HOLDSUP_API_KEY",
    timeout: float = 600.0,
    retries: int = 4,
    concurrency: int = 4,
) -> LanguageModel:
    """`device` and `batch_size` are for a model in this process, the others for a server."""
    if not name.strip():
        raise InputError("no model is named. Give a hub id, a folder or a server's URL.")
    if not is_url(name):
        refuse_key_in(name)
    if re.fullmatch(r"[\w.-]+:\d+(/.*)?", name):
        raise InputError(f"{name}: a server's URL starts with http:// or https://. Add that.")
    if is_url(name):
        from holdsup.llm.server import ServerModel

        return ServerModel(
            name,
            key_variable=key_variable,
            timeout=timeout,
            retries=retries,
            concurrency=concurrency,
        )
    require_extra("llm", "torch", "transformers")
    from holdsup.llm.local import LocalModel

    return LocalModel.load(name, device, batch_size)
