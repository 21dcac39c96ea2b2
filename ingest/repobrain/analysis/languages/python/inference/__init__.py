"""Which functions each scope calls, worked out from what its values may be."""
