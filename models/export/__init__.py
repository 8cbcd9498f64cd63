"""Downloading a model and converting it for ONNX Runtime, once."""
