"""Each use case, once, for pages, the command and notebooks."""
