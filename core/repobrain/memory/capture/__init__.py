"""From the transcripts of AI coding tools to the few statements worth keeping."""
