"""A merged resource, and the nodes that it shares with others, as triples."""
