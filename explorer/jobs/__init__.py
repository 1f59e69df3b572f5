"""One queue on disk and a warm worker."""
