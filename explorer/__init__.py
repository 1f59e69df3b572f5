"""Reelgraph: a visual explorer for knowledge-graph recommenders."""
