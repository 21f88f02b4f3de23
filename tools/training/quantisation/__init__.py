"""Post-training quantisation of an ONNX segmentation model. `quantise.py` is its command."""


class InputError(Exception):
    """A mistake in what the user gave. Its message names the cause."""
