"""Services that know who made a film."""
