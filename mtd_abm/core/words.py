"""Wording that several messages share."""

import re


def counted(count: int, things: str) -> str:
    """`things` begins with a regular plural, such as `rows with no time`."""
    return f"{count:,} {things}" if count != 1 else "1 " + re.sub(r"s\b", "", things, count=1)
