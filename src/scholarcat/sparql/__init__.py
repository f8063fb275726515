"""Answering SPARQL queries within limits. Nothing here knows an HTTP route."""
