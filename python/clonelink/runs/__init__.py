"""A run's record, the ids that it keeps from an earlier run, and shards."""
