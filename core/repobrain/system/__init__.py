"""This machine: the home folder, git, the keyring, and the way to the service."""
