"""The replies that a scripted model gives, and the prompts that it was sent."""

import re
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]


Reply = str | Call | list[Call]
Step = Reply | Exception | Callable[[list[str]], Reply]


class Script:
    """Takes the steps in order, and after them always `then`.

    A step is a reply, an error to raise, or a function from the prompt's texts to a reply.
    """

    def __init__(self, *steps: Step, then: Step = "Done.") -> None:
        self.steps = deque(steps)
        self.then = then
        self.prompts: list[list[str]] = []

    def reply(self, prompt: list[str]) -> tuple[str, list[Call]]:
        self.prompts.append(prompt)
        step = self.steps.popleft() if self.steps else self.then
        if isinstance(step, Exception):
            raise step
        reply = step(prompt) if callable(step) else step
        if isinstance(reply, str):
            return reply, []
        return "", [reply] if isinstance(reply, Call) else reply


def search(query: str) -> Call:
    return Call("search", {"query": query})


def read(reference: str) -> Call:
    return Call("read", {"id": reference})


def references(text: str) -> list[str]:
    return re.findall(r'<doc id="(\d+[#:\d]*)"', text)


def cite(phrase: str) -> Callable[[list[str]], str]:
    """A step that answers with `phrase`, citing the first view in the prompt that displays it."""

    def answer(prompt: list[str]) -> str:
        views = "".join(prompt).split("</doc>")
        found = next(references(view) for view in views if phrase in " ".join(view.split()))
        return f"{phrase} [{found[-1]}]"

    return answer
