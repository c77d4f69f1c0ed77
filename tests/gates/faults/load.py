"""Clients that keep asking questions whose answers are known, while a scenario does its harm."""

import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from .rig import Rig, require

# Asks one question, which its number makes unlike any before, and judges the answer.
Client = Callable[[int], None]


@contextmanager
def load(*clients: Client, pause: float = 0.01) -> Iterator[None]:
    """Each client asks at least once, and its first wrong answer is raised at the end."""
    is_over = threading.Event()

    def repeat(client: Client) -> None:
        for number in itertools.count():
            client(number)
            if is_over.wait(pause):
                return

    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(repeat, client) for client in clients]
        try:
            yield
        finally:
            is_over.set()
        for each in running:
            each.result()


def require_true_wiring(rig: Rig) -> None:
    targets = [target["name"] for target in rig.ask("resolve", "--service", "IOrderService")["targets"]]
    require(targets == ["Shop.Application.Orders.OrderService"], f"IOrderService resolved to {targets}")


def require_fresh_answer(rig: Rig, number: int) -> None:
    path, name = "Saved.cs", f"Saved{number}"
    rig.write(path, f"class {name} {{ }}")
    found = rig.declared("Saved")
    require(found == {path: name}, f"{name} was saved, and the answer has {found}")
