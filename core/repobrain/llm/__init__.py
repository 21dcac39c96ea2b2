"""Language models: the client of a hosted one, and the local one that embeds."""
