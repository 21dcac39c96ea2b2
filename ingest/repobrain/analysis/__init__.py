"""From bytes to symbols and links, for every language. It knows no database."""
