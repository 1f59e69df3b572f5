"""The graph database: client, embedded server, loading and queries."""
