"""The switches that keep the embedding model's libraries from reporting to their makers."""

import os


def switch_off_telemetry() -> None:
    """Call it right before importing onnxruntime or the hub's client, which read them then.

    Setting them once at the start would not do: a standby's fork takes its caller's environment.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
