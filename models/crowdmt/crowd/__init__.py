"""Picking among crowd answers, and judging the workers who gave them."""
