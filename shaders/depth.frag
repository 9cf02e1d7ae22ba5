#version 330
// A shadow map needs depth only.
void main() {}
