"""The aggregator's parts: sentences, picks, tasks, jobs, leases and pay."""
