"""Delivery: the journal, and the two ways of running agents on it."""
