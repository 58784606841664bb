"""What users can do, for the command line and the web to call."""
