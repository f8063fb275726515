"""OAI-PMH: the protocol, its metadata formats, and what aggregators would reject."""
