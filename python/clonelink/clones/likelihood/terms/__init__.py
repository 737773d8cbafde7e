"""The kinds of evidence on a pair of sequences, each with the way in which it is fitted."""
