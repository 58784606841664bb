"""Models for crowd-built machine translation, as a plain library."""

__version__ = "0.1.0"
