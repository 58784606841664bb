"""Growable arrays and hash tables that numba kernels share."""
