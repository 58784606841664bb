"""The pages and API of workers, and the lead's page for inviting them."""
