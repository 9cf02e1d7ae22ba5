"""The calls that hold or move pixels: textures, samplers, framebuffers, clears and reads."""
