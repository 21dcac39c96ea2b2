"""The commands: parse, call a tool, render."""
