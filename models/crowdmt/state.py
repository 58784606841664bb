"""The one shape in which every model hands over what it knows."""

from typing import Any

State = dict[str, Any]
"""Nested dictionaries whose leaves are numpy arrays, bytes or JSON values.

A state shares its arrays with the model that gave it, and `from_state` adopts the arrays it is
given, so that a memory-mapped snapshot opens without being copied.
"""
