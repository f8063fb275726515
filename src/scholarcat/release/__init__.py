"""A release: the immutable folder that a build writes and everything else reads."""
