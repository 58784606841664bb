"""Phrase-based translation that learns in place."""
