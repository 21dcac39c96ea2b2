"""What RepoBrain says unasked: as a conversation opens, at a prompt, and at an edit."""
