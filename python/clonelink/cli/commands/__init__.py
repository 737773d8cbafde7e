"""The commands, by topic. Heavy imports wait until one runs."""
