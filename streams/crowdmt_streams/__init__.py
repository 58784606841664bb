"""The streaming system around the crowdmt models."""
