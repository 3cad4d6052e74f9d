"""A progress bar, for work that takes more than a moment at a terminal or in a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY = 2


@contextmanager
def progress(total: int, unit: str, is_shown: bool = True) -> Iterator[Callable[[int], object]]:
    """Gives the function to call with each amount that is done."""
    if not (is_shown and sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", unit_scale=True, delay=_DELAY, leave=False) as bar:
        yield bar.update
