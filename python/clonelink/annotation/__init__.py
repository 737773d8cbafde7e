"""From a read to its genes and its alignment."""
