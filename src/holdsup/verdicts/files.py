"""Where verdicts are stored. Reading them needs no numerical library."""

import json
from pathlib import Path
from typing import Any

from holdsup.core.errors import InputError
from holdsup.io.formats import Format

FORMAT = Format()
VERDICT_STAGE = "verdicts"  # every study has a summary stage of this name
CLAIMS_FILE = "claims.json"
METRICS_FILE = "metrics.json"


def read_verdicts(folder: Path) -> list[dict[str, Any]]:
    path = folder / CLAIMS_FILE
    try:
        stored = json.loads(path.read_bytes())
        version, claims = stored["format"], stored["claims"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: is missing or damaged. Restore it with git, or rerun."
        ) from error
    return FORMAT.upgrade(claims, version, path)
