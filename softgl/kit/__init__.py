"""Conveniences that use only public GL."""
