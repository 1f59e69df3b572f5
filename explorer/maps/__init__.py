"""Projections of vectors, their neighbours and region names."""
