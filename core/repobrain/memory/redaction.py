"""The earlier address of `repobrain.text.redaction`, for programs that import it from here."""

from repobrain.text.redaction import REDACTED, redact

__all__ = ["REDACTED", "redact"]
