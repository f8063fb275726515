"""Which organisation, person or work a mention means, decided on evidence."""
