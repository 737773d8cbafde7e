"""CDR3s that resemble each other across clones: known antibodies and public clonotypes."""
