"""OAI-PMH: the protocol and its metadata formats."""
