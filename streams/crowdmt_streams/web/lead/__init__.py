"""The lead's pages, each beside its part of the JSON API."""
