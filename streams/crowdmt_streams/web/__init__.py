"""The HTTP API and pages: each route parses, calls the service layer, and formats."""
