"""The one error that is shown to users as a line, without a traceback."""

import errno
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class UserError(Exception):
    """Something that the user can mend. The message names the cause and the mend."""


def explain(error: "ValidationError") -> str:
    """The first fault that pydantic found, in one line, and never the value: it may be a key."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"`{place}` is not a known key"
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
