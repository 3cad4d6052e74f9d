"""`Picture`: a Matplotlib figure that a notebook shows without being set up for plots."""

import warnings
from io import BytesIO

from matplotlib.figure import Figure

_LACKING = "no installed font has some of the plot's letters; install Noto Sans CJK"


class Picture(Figure):
    def image(self, kind: str) -> bytes:
        """The bytes of a file of that kind, with one warning for all the letters that lack."""
        with warnings.catch_warnings(record=True) as remarks:
            warnings.simplefilter("always")
            self.savefig(image := BytesIO(), format=kind)
        for message in {_LACKING if "Glyph" in (text := str(r.message)) else text for r in remarks}:
            warnings.warn(message, stacklevel=2)
        return image.getvalue()

    def _repr_png_(self) -> bytes:
        return self.image("png")
