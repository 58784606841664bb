"""Judging translations: automatic scores and human ratings."""
