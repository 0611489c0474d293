"""The docstrings under a class's attributes.

Pydantic can read them, but only as each class is made, which is a seventh of start-up.
"""

import ast
import functools
import inspect
import itertools
import textwrap


@functools.cache
def attribute_docstrings(cls: type) -> dict[str, str]:
    """Its own, and none of its bases'. A class typed at a prompt has no source, and so none."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    except (OSError, TypeError, SyntaxError):
        return {}
    found = {}
    for pair in itertools.pairwise(getattr(definition, "body", ())):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
    return found
