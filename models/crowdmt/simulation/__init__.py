"""Rehearsals of the loop with simulated workers."""
