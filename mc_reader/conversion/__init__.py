"""torch models to ONNX. This is the one part of the reader that needs torch, and only once for each model."""
