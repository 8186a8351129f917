"""Turns published safetensors into a prepared model.

It runs in a child process, which takes its memory along when it ends: the server never imports it.
"""
