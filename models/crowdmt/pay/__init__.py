"""Exact amounts of money, and who is owed what."""
