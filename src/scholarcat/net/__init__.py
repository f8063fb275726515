"""The one HTTP client, through which every service is asked."""
