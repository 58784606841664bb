"""Commands: each parses, calls the service layer, and formats."""
