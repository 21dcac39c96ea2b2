"""The program's version, which the build reads too."""

VERSION = "0.2.0"
