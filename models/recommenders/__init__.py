"""One file for each recommender; `parts` holds what several of them share."""
