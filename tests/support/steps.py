"""A measure of work that, unlike a clock, gives the same answer on a busy machine."""

import sys


def steps(call, *arguments):
    """The lines of Python that the call runs, and what it returns."""
    count, before = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal count
        count += event == "line"
        return trace

    sys.settrace(trace)
    try:
        result = call(*arguments)
    finally:
        sys.settrace(before)
    return count, result
