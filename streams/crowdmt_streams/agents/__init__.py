"""The agents: plain classes that both runtimes, and the tests, drive."""
