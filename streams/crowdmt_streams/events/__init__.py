"""Every event type, one module for each part of the product."""
