"""The client of a hosted language model."""
