"""Renders a session with rich. All output goes through `renderer.Renderer`."""
