"""Meshes with materials: reading them from files, and drawing them lit and framed."""
