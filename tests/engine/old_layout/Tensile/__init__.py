"""A toy TensileLite with the layout and entry points of 2024."""
