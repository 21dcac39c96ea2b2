"""Frozen records, ports and errors. Nothing here does IO."""
