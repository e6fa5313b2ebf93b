"""How templates become Python, without the costs of what Jinja offers and the page never uses."""

import operator
from collections.abc import Callable
from functools import lru_cache

from jinja2 import Environment, Undefined, nodes
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

_escaped = lru_cache(maxsize=4096, typed=True)(escape)


class _DirectCode(CodeGenerator):
    """Makes `a.b` a plain attribute, never a key, and `f(x)` a plain call, with no context."""

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:  # noqa: N802
        super().visit_Template(node, frame)
        self.writeline("escape = environment.escape")

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:  # noqa: N802
        self.visit(node.node, frame)
        self.write(f".{node.attr}")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:  # noqa: N802
        self.write("environment.call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")


class DirectEnvironment(Environment):
    code_generator_class = _DirectCode
    call: Callable[..., object] = operator.call

    @staticmethod
    def escape(value: object) -> Markup:
        """Escape as markupsafe does, which copies even what is HTML already."""
        if type(value) is Markup:
            return value
        if type(value) is Undefined:  # This is what `x if y` gives. A missing name is strict.
            value = ""
        return _escaped(value) if type(value) in (str, int) else escape(value)
