"""From bytes to parsed values: files, archives and JSON. Nothing here knows a source."""
