"""The networks beside their peers, warm and on one thread; and cold, as whole processes."""

from importlib import import_module

from threadpoolctl import threadpool_limits


def run() -> None:
    with threadpool_limits(1):
        for part in ("perceptron", "mlp", "maps", "memories"):
            import_module(f"benchmarks.networks.{part}").run()
