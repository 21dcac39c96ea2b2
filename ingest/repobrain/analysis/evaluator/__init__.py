"""The resolver for languages with declared types. It evaluates a file's expressions on demand."""
