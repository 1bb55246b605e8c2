"""Keys and failures of remote models, with no key ever in a message."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from diagrambank_common.errors import UserError


def key_in(variable: str) -> str | None:
    """The key or token in an environment variable, which must be fit for a header."""
    key = os.environ.get(variable, "").strip().removeprefix("Bearer ")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise UserError(f"{variable} holds characters that no key has: set it again")
    return key or None


def without_key(text: str, variable: str) -> str:
    key = key_in(variable)
    return text.replace(key, "…") if key else text


@contextmanager
def explained(model: str, variable: str) -> Iterator[None]:
    """Turn whatever a call to `model` raises into one line. `variable` holds the key that it was sent."""
    try:
        yield
    except UserError as error:
        raise UserError(without_key(str(error), variable)) from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise UserError(
            f"the reply for {model} is not what its API should give: check the endpoint's URL"
        ) from None
    except Exception as error:  # each SDK has its own classes, and lets its HTTP library's through
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        if status in (401, 403):  # servers echo the keys that they refuse, whole or in part
            raise UserError(f"{model} refused the key (HTTP {status}): check {variable}") from None
        if not status:
            raise UserError(
                f"cannot reach {model} ({type(error).__name__}): check the endpoint's URL and the network"
            ) from None
        detail = without_key(str(getattr(error, "message", "")), variable)[:200]
        raise UserError(f"{model} answered HTTP {status}: {detail}") from None
