"""The significance rule, by which `iterate` splits a group, in its steps. The vignette's rule is in steps.py."""
