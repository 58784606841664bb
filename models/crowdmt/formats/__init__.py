"""Reading and writing the files that people bring, a format per module."""
