"""Runs a network over passages: as an ONNX graph on the CPU, or in torch."""
