"""The workspace, datasets, ontologies and readers."""
