"""The pages of `iterate`, `pam` and `consensus`."""
