"""Choosing which sentences are worth paying to translate."""
