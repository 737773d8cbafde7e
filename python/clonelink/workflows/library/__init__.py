"""The jobs that only the library has, since they give frames and arrays."""
