"""The look that all plots share, and their way into a page or a file."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
GREY = "#999999"
_STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "clonelink",  # the same plot gives the same bytes
    "text.parse_math": False,  # a $ in a user's label is a $
}


@contextmanager
def plot_style() -> Iterator[None]:
    """Draw inside this context, or in a function that it decorates."""
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        yield


def figure_bytes(figure: Figure, file_format: str) -> bytes:
    """The figure as "svg", "png" or "pdf"."""
    stored = io.BytesIO()
    no_date = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
    with plot_style(), warnings.catch_warnings():
        # A label in a script that the font lacks is still text in an SVG, where the viewer finds a font for it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(stored, format=file_format, dpi=150, metadata=no_date)
    return stored.getvalue()


def figure_url(figure: Figure, file_format: str = "svg") -> str:
    """A data URL for an <img>, inside which nothing can run."""
    return image_url(figure_bytes(figure, file_format), file_format)


def image_url(image: bytes, file_format: str) -> str:
    """The same for a figure that is already drawn."""
    media_type = {"svg": "image/svg+xml", "png": "image/png"}[file_format]
    return f"data:{media_type};base64,{base64.b64encode(image).decode()}"


def short_label(text: str, longest: int = 28) -> str:
    """A user's name for something, cut in the middle to fit, and without the control characters that SVG forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"
