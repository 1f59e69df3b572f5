"""Splits and ranking metrics."""
